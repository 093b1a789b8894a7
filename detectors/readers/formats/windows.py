"""Windows events as EVTX, through Winlogbeat, and as the CSV of Event Viewer or PowerShell."""

import polars as pl

from detectors.readers.columns import NOTHING, col, first, has, part
from detectors.readers.formats.base import Format
from detectors.readers.formats.windows_events import windows_declaration

MESSAGE = first("column 6", "Message", "Description")
TRANSLATED = "(?:Kontoname|Nombre de cuenta|Nom du compte)"  # first the subject's, then the target's
# Event Viewer's time, source and id in English, German, Spanish and French.
HEADERS = (
    ("Date and Time", "Source", "Event ID"),
    ("Datum und Uhrzeit", "Quelle", "Ereignis-ID"),
    ("Fecha y hora", "Origen", "Id. del evento"),
    ("Date et heure", "Source", "ID de l'événement"),
)
TIMES, SOURCES, IDS = zip(*HEADERS, strict=True)
# Event Viewer writes the event as prose: a field's name in the XML → what stands before it there.
LABELS = {
    "SubjectUserName": rf"Subject ?:.*?Account Name|{TRANSLATED}",
    "TargetUserName": r"(?:New Logon|Logon Failed|Account Information|Locked Out):.*?Account Name|Logon Account"
    rf"|{TRANSLATED}.*?{TRANSLATED}",
    "AccountName": rf"Account Name|{TRANSLATED}",
    "GroupName": r"Group Name|\nGroup:.*?Account Name|Gruppenname|Nombre de grupo|Nom du groupe",
    "IpAddress": r"(?:Source Network|Network|Client) Address|Quellnetzwerkadresse|red de origen|réseau source",
    "LogonType": r"Logon Type|Anmeldetyp|Tipo de inicio de sesión|Type d.ouverture de session",
    "Status": r"\tStatus|Error Code|Result Code|Failure Code",
    "SubStatus": r"Sub Status",
    "WorkstationName": r"Workstation Name|Source Workstation",
    "NewProcessName": r"New Process Name",
    "ObjectName": r"Object Name",
    "ShareName": r"Share Name",
    "ServiceName": r"Service Name",
    "Image": r"\nImage",
    "User": r"\nUser",
}


def in_message(name: str) -> pl.Expr:
    return part(MESSAGE, rf"(?s)(?:{LABELS[name]})\s?:[ \t]*([^\r\n\t]*)") if name in LABELS else NOTHING


def in_evtx(name: str) -> pl.Expr:
    """Shippers such as NXLog put the same fields at the top."""
    cleared = [f"Event.UserData.LogFileCleared.{name}"] * (name == "SubjectUserName")
    return first(f"Event.EventData.{name}", *cleared, f"Event.UserData.EventXML.{name}", name)


def in_winlogbeat(name: str) -> pl.Expr:
    # Its Security and Sysmon modules move these to their ECS names.
    moved = {"User": first("user.name", "winlog.user.name"), "IpAddress": col("source.ip")}
    moved |= {"NewProcessName": col("process.executable")}
    places = [f"winlog.event_data.{name}", f"winlog.user_data.{name}", f"event_data.{name}", f"user_data.{name}"]
    return first(*places, moved.get(name, NOTHING))


FORMATS = [
    Format(
        "evtx",
        "Windows event log",
        marks=(("Event.System.Computer",), ("EventID", "SubjectUserName"), ("EventID", "Channel", "Hostname")),
        time=first(
            "Event.System.TimeCreated.#attributes.SystemTime", "TimeCreated", "TimeGenerated", "EventTime", "@timestamp"
        ),
        **windows_declaration(
            code=first("Event.System.EventID.#text", "Event.System.EventID", "EventID"),
            provider=first("Event.System.Provider.#attributes.Name", "SourceName"),
            host=first("Event.System.Computer", "Computer", "Hostname"),
            audit_failure=has("Event.System.Keywords", "^0x801"),
            data=in_evtx,
        ),
        has_ids=True,
    ),
    Format(
        "winlogbeat",
        "Winlogbeat",
        marks=(
            ("@timestamp", "winlog.channel", "winlog.event_id"),
            ("@timestamp", "winlog.channel", "event.code"),
            ("@timestamp", "winlog.computer_name", "winlog.event_id"),
            ("@timestamp", "winlog.provider_name", "winlog.record_id"),
            ("@timestamp", "event_id", "log_name"),
        ),
        time="@timestamp",
        **windows_declaration(
            code=first("winlog.event_id", "event.code", "event_id"),
            provider=first("winlog.provider_name", "event.provider", "source_name"),
            host=first("winlog.computer_name", "host.name", "computer_name"),
            audit_failure=has(first("winlog.keywords", "keywords"), "Audit Failure"),
            data=in_winlogbeat,
        ),
    ),
    Format(
        "eventviewer_csv",
        "Windows Event Viewer CSV",
        marks=(
            *HEADERS,
            ("TimeCreated", "Id", "Message"),
            ("TimeGenerated", "EventID", "Message"),
        ),
        time=first(*TIMES, "TimeCreated", "TimeGenerated"),
        **windows_declaration(
            code=first(*IDS, "Id"),
            provider=first(*SOURCES, "ProviderName"),
            host=first("MachineName", "Computer"),
            audit_failure=has(first("EntryType", "Keywords"), "(?i)fail|^-9218868437227405312$"),
            data=in_message,
        ),
    ),
]
