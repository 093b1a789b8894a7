"""What people call the columns of their own tables, likeliest first, and how they word an outcome."""

import re

import polars as pl

from detectors.readers.columns import key_of

NAMES = {
    "time": "timestamp time datetime eventtime timegenerated timecreated ts date eventdate eventtimestamp starttime "
    "createdat created creationtime logtime when occurredat start stime zeit zeitstempel datum fecha heure",
    "entity": "user username userprincipalname upn userid account accountname actor actorname principal useremail "
    "email login loginname employee employeeid staff operator agent analyst entity subject srcuser sourceuser uid who "
    "principalemail member customer customerid accountid clientid benutzer usuario utilisateur",
    "action": "action activity eventname eventtype event operation actiontype activitytype eventaction command cmd op "
    "activitydisplayname methodname verb method eventcode eventid type what task category aktion accion",
    "trace": "trace traceid pid processid process sequence sequenceid blockid session sessionid caseid",
    "call": "call syscall systemcall callname api apicall apiname function template templateid",
    "outcome": "outcome result status success succeeded successful issuccess failed failure statuscode resultcode "
    "responsecode httpstatus loginstatus loginsuccessful authresult",
    "address": "address ip ipaddress ipaddr srcip sourceip clientip remoteip remoteaddr remoteaddress sourceaddress "
    "callerip srcaddr clientaddress sourceipaddress src origh saddr",
    "destination": "dstip destip destinationip dstaddr destinationaddress dst dest destination resph daddr",
    "host": "host hostname pc computer computername machine workstation device devicename server",
    "port": "dstport destport destinationport dport dsport respp",
    "source port": "srcport sourceport sport origp clientport",
    "country": "country countrycode countryname countryorregion countryisocode",
    "user agent": "useragent httpuseragent ua useragentstring",
    "resource": "resource path url uri requesturi file filename filepath object document endpoint page",
    "bytes": "bytes size bytessent bodybytessent bytesout filesize bytestransferred contentlength",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
}
# For a name that is none of those: a word in it, unless it names a side of the thing ("user type").
WORDS = {
    "time": r"time|timestamp|date|datetime",
    "entity": r"user|username|account|actor|employee|staff|principal|email|org resource",
    "action": r"action|activity|event|operation|command",
    "address": r"(src|source|client|remote|caller|origin) (ip|addr|address)",
}
ASIDE = (
    r"\b(agent|role|group|count|status|result|zone|taken|domain|source|category|level|(user|account) type|event id)$"
)
COUNTER = re.compile(
    r"id|index|idx|row|rowid|rownumber|no|nr|line|lineid|seq|unnamed0|column1|(record|event|log|flow)id"
)
CODE = re.compile(
    r"(^|[\W_])(?i:id|code|port|type|status|version|pid|uid|zip|asn)$|[a-z](Id|ID|Code|Port|Type)$", re.ASCII
)

FAILURE = r"(?i)fail|denied|deny|invalid|incorrect|wrong|bad.?pass|unauthori|forbidden|unsuccess|refused"
FAILED_OUTCOME = FAILURE + r"|reject|error|block|lock|drop|timeout|^[45]\d\d\b"
GOOD_OUTCOME = r"(?i)succe|^ok$|allow|accept|pass|grant|permit|complete|^[123]\d\d\b"
SIGN_IN = r"(?i)log.?[io]n|logged.?[io]n|sign.?[io]n|authenticat|succe"


def ranked(meaning: str, columns: list[str], loosely: bool = False) -> list[str]:
    """The columns whose names mean this: whole names first, then the ends of nested or longer ones."""
    keys = NAMES[meaning].split()

    def rank(column: str) -> int | None:
        parts = re.sub(r"\s*\(.*\)", "", column).split(".")
        endings = [key_of("".join(parts[start:])) for start in range(len(parts))]
        if len(parts) > 1 and key_of(parts[-1]) in ("name", "id"):
            endings.append(key_of(parts[-2]))
        if places := [100 * bool(at) + keys.index(key) for at, key in enumerate(endings) if key in keys]:
            return min(places)
        spaced = " ".join(re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", column)).lower()
        worded = loosely and meaning in WORDS and re.search(rf"\b({WORDS[meaning]})\b", spaced)
        return 1000 if worded and not re.search(ASIDE, spaced) else None

    ranks = {column: found for column in columns if (found := rank(column)) is not None}
    return sorted(ranks, key=ranks.__getitem__)


def failed_by_outcome(text: pl.Expr, column: str) -> pl.Expr:
    text = text.str.strip_chars()
    lower = text.str.to_lowercase()
    yes, no = ["true", "yes", "y", "t"], ["false", "no", "n", "f"]
    if re.search(r"(?i)succe|fail", column):  # elsewhere, 0 may as well be an exit code
        yes, no = [*yes, "1"], [*no, "0"]
    bad, good = (yes, no) if "fail" in column.lower() else (no, yes)
    failed = lower.is_in(bad) | text.str.contains(FAILED_OUTCOME)
    return pl.when(failed).then(True).when(lower.is_in(good) | text.str.contains(GOOD_OUTCOME)).then(False)


def failed_by_action(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(FAILURE)).then(True).when(text.str.contains(SIGN_IN)).then(False)
