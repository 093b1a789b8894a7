"""A few made-up records in each vendor's format."""

import csv
import io
import json
import struct

from tests.detectors.logs import json_lines

WHEN = "2024-03-15T10:00:00Z"


def table(*records):
    writer = csv.DictWriter(text := io.StringIO(), records[0])
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def tcp_capture(*segments, tunnel=b""):
    """Each segment is its second, whether the client sent it, its flags, its sequence number and its payload."""
    handshake = [(0, True, 2, 100, b""), (0, False, 18, 500, b"")]
    request = (1, True, 16, 101, b"GET / HTTP/1.1")
    talk = [*handshake, request, request, (1, False, 17, 501, b"HTTP/"), (2, True, 17, 115, b"")]
    data = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
    for second, from_client, flags, sequence, payload in segments or talk:
        ends = [(b"\n\0\0\1", 40000), (b"\n\0\0\2", 8080)]
        (source, port), (target, other_port) = ends if from_client else ends[::-1]
        tcp = struct.pack("!HHI4xBB6x", port, other_port, sequence, 0x50, flags) + payload
        frame = (
            bytes(12) + b"\x08\0" + tunnel + struct.pack("!BxH5xB2x4s4s", 0x45, 20 + len(tcp), 6, source, target) + tcp
        )
        data += struct.pack("<IIII", 1710496800 + second, 0, len(frame), len(frame)) + frame
    return data


def as_pcapng(capture):
    """The same packets, timed in nanoseconds."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(f"<II{len(body)}sI", kind, len(body) + 12, body, len(body) + 12)

    data = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    data += block(1, struct.pack("<H6xHHB7x", 1, 9, 1, 9))
    at = 24
    while at < len(capture):
        second, _, size, _ = struct.unpack_from("<IIII", capture, at)
        head = struct.pack("<5I", 0, *divmod(second * 10**9, 2**32), size, size)
        data, at = data + block(6, head + capture[at + 16 : at + 16 + size]), at + 16 + size
    return data


M365 = {
    "CreationTime": WHEN[:-1],
    "Id": "1",
    "Operation": "UserLoginFailed",
    "UserId": "al",
    "ClientIP": "10.0.0.1:443",
}
TRAIL = {
    "eventTime": WHEN,
    "eventSource": "signin.amazonaws.com",
    "eventName": "ConsoleLogin",
    "sourceIPAddress": "10.0.0.1",
}
TRAIL |= {"userIdentity": {"userName": "al"}, "responseElements": {"ConsoleLogin": "Failure"}}
REQUEST = {"auditID": "1", "verb": "get", "requestReceivedTimestamp": WHEN, "user": {"username": "al"}}
REQUEST |= {"sourceIPs": ["10.0.0.1"], "responseStatus": {"code": 403}}
WEB_TIME = "15/Mar/2024:10:00:00 +0000"
SSH = "Failed password for al from 10.0.0.1 port 22 ssh2"
LOGON = {"TargetUserName": "al", "SubjectUserName": "PC$", "IpAddress": "::ffff:10.0.0.1"}
PROSE = (
    "An account failed to log on.\n\nSubject:\n\tAccount Name:\t\tPC$\n\nAccount For Which Logon Failed:\n"
    "\tAccount Name:\t\tal\n\nNetwork Information:\n\tSource Network Address:\t10.0.0.1\n"
)

# In each, al fails at something from 10.0.0.1 at WHEN. The key is the format's name, then the shape.
FAILURES = {
    "authlog rsyslog": f"2024-03-15T11:00:00.000+01:00 gate sshd[7]: {SSH}\n",
    "authlog RFC 5424": f'<38>1 {WHEN} gate sshd 7 - [a b="c"] {SSH}\n',
    "authlog in Splunk": table({"_time": WHEN, "_raw": f"Mar 15 11:00:00 gate sshd[7]: {SSH}", "host": "gate"}),
    "authlog journalctl short-full": f"Fri 2024-03-15 10:00:00 UTC gate sshd[7]: {SSH}\n",
    "authlog journalctl short-unix": f"1710496800.000000 gate sshd[7]: {SSH}\n",
    "authlog with colours and NULs": f"\0\0\0\0{WHEN} gate sshd[7]:\xa0\x1b[1;31m{SSH}\x1b[0m\0\n",
    "authlog Solaris": f"{WHEN} gate sshd[7]: [ID 800047 auth.info] {SSH}\n",
    "authlog FreeBSD": f"{WHEN} <auth.err> gate sshd[7]: error: PAM: authentication error for al from 10.0.0.1\n",
    "authlog OpenWrt": "Fri Mar 15 10:00:00 2024 authpriv.warn dropbear[7]: "
    "Bad password attempt for 'al' from 10.0.0.1:4433\n",
    "authlog passed on by Filebeat": json_lines(
        {"@timestamp": "2025-01-01T00:00:00Z", "ecs": {"version": "8"}, "message": f"{WHEN} gate sshd[7]: {SSH}"}
    ),
    "journald json-seq": "\x1e" + json_lines({"__REALTIME_TIMESTAMP": "1710496800000000", "MESSAGE": SSH}),
    "journald JSON": json_lines({"__REALTIME_TIMESTAMP": "1710496800000000", "_COMM": "sshd", "MESSAGE": SSH}),
    "auditd raw": "type=USER_AUTH msg=audit(1710496800.000:9): pid=7 auid=4294967295 msg='op=PAM:authentication "
    'acct="al" exe="/usr/sbin/sshd" addr=10.0.0.1 res=failed\'\n',
    "auditd old, in syslog": f"{WHEN} gate audispd: type=USER_LOGIN msg=audit(1710496800.000:9): user pid=7 "
    'msg=\'acct="al": exe="/usr/sbin/sshd" (hostname=?, addr=10.0.0.1, terminal=sshd res=failed)\'\n',
    "access in syslog": f'Mar 15 10:00:00 web nginx: 10.0.0.1 - al [{WEB_TIME}] "GET / HTTP/1.1" 403 1\n',
    "access with bare quotes": f'"10.0.0.1, 10.9.9.9" - al [{WEB_TIME}] "GET /?a=f("b") HTTP/1.1" 403 1\n',
    "access_json nginx": json_lines(
        {"time_local": WEB_TIME, "remote_addr": "10.0.0.1", "remote_user": "al", "request": "GET /", "status": 403}
    ),
    "iis without a date field": "#Date: 2024-03-15 00:00:00\n#Fields: time c-ip cs-username sc-status\n"
    "10:00:00 10.0.0.1 al 403\n",
    "iis without a header": "2024-03-15 10:00:00 10.0.0.9 GET /a - 443 al 10.0.0.1 Mozilla/5.0 - 403 0 0 15\n",
    "iis with quotes in a query": "#Fields: date time cs-uri-query c-ip cs-username cs(Cookie) sc-status\n"
    '2024-03-15 10:00:00 "><b> 10.0.0.1 al a="b" 403\n',
    "iis with quoted cells": "#Fields: date time c-ip cs-username cs(User-Agent) sc-status\n"
    '2024-03-15 10:00:00  10.0.0.1 al "A B" 403\n',
    "cef RFC 5424 without a severity": f'<134>1 {WHEN} gate app - - [a b="c"] '
    "CEF:0|A|B|1|7|Login|suser=al src=10.0.0.1 outcome=failure\n",
    "cloudtrail from CloudWatch": f"{WHEN} {json_lines(TRAIL)}",
    "cloudtrail single sign-on": json_lines(
        TRAIL | {"userIdentity": {"arn": "arn:aws:sts::1:assumed-role/AWSReservedSSO_Admin_1/al"}}
    ),
    "cloudtrail Athena CSV": "useridentity,eventtime,eventsource,eventname,sourceipaddress,errorcode\n"
    f'"{{type=IAMUser, arn=arn:aws:iam::1:user/al, accountid=1}}",{WHEN},s3,ListBuckets,10.0.0.1,AccessDenied\n',
    "entra Log Analytics": f"TimeGenerated,ResultType,UserPrincipalName,IPAddress\n{WHEN},50126,al,10.0.0.1\n",
    "m365 Graph": json.dumps({"value": [{"createdDateTime": WHEN, "userPrincipalName": "al", "auditData": M365}]}),
    "m365 older sign-in": json_lines(M365 | {"Operation": "UserLoggedIn", "LogonError": "InvalidUserNameOrPassword"}),
    "m365 Sentinel": f"TimeGenerated,Operation,OfficeWorkload,UserId,ClientIP\n{WHEN},UserLoginFailed,A,al,10.0.0.1\n",
    "gworkspace older console": f"Event Description,IP Address,Date\nal failed to login,10.0.0.1,{WHEN}\n",
    "github enterprise": f"action,actor,business,@timestamp,actor_ip\nuser.failed_login,al,acme,{WHEN},10.0.0.1\n",
    "k8s AKS": json_lines({"time": WHEN, "category": "kube-audit", "properties": {"log": json.dumps(REQUEST)}}),
    "ecs fields of a search": json_lines(
        {
            "fields": {"@timestamp": [WHEN], "user.name": ["al"], "source.ip": ["10.0.0.1"]}
            | {"event.action": ["login"], "event.outcome": ["failure"]}
        }
    ),
    "winlogbeat without winlog.event_id": json_lines(
        {"@timestamp": WHEN, "event": {"code": "4625"}, "winlog": {"channel": "Security", "event_data": LOGON}}
    ),
    "eventviewer_csv German": "Ebene,Datum und Uhrzeit,Quelle,Ereignis-ID,Aufgabenkategorie\n"
    "Informationen,15.03.2024 10:00:00,Microsoft-Windows-Security-Auditing,4625,Anmelden,"
    '"Fehler.\n\tKontoname:\t\tPC$\n\n\tKontoname:\t\tal\n\tQuellnetzwerkadresse:\t10.0.0.1"\n',
    "windows_text XML": "<Event xmlns='x'><System><EventID Qualifiers='0'>4625</EventID>"
    f"<TimeCreated SystemTime='{WHEN}'/></System><EventData><Data Name='TargetUserName'>al</Data>"
    "<Data Name='IpAddress'>10.0.0.1</Data></EventData></Event>\n",
    "windows_text in Splunk": table(
        {"_time": WHEN, "_raw": f"03/04/2024 10:00:00 AM\nLogName=Security\nEventCode=4625\nMessage={PROSE}"}
    ),
    "access behind a proxy": 'shop:443 10.0.0.1, 10.9.9.9 - al [15/Mar/2024:10:00:00 +0000] "GET /a\\" HTTP/2" 403 -\n',
    "iis W3C": "#Fields: date time c-ip cs-username cs-method sc-status\n2024-03-15 10:00:00 10.0.0.1 C\\al GET 403\n",
    "cef in syslog": "Mar 15 2024 10:00:00 gate CEF:0|A|B\\|C|1|7|Login|3|"
    "msg=a b\\=c suser=al src=10.0.0.1 outcome=failure\n",
    "cloudtrail S3": json.dumps({"Records": [TRAIL]}),
    "cloudtrail LookupEvents": json.dumps({"Events": [{"EventTime": 1, "CloudTrailEvent": json.dumps(TRAIL)}]}),
    "cloudtrail in Elasticsearch": json.dumps({"took": 1, "hits": {"hits": [{"_id": "1", "_source": TRAIL}]}}),
    "cloudtrail console CSV": "User name,Event time,Event source,Event name,Source IP address,Error code\n"
    f"al,{WHEN},s3.amazonaws.com,ListBuckets,10.0.0.1,AccessDenied\n",
    "okta API": json.dumps(
        [
            {
                "published": WHEN,
                "eventType": "user.session.start",
                "actor": {"alternateId": "al"},
                "client": {"ipAddress": "10.0.0.1"},
                "outcome": {"result": "FAILURE"},
            }
        ]
    ),
    "okta console CSV": "event_type,timestamp,outcome.result,actor.alternate_id,client.ip_address\n"
    f"user.session.start,{WHEN},FAILURE,al,10.0.0.1\n",
    "entra Graph": json.dumps(
        {
            "value": [
                {
                    "createdDateTime": WHEN,
                    "userPrincipalName": "al",
                    "ipAddress": "10.0.0.1",
                    "status": {"errorCode": 50126},
                }
            ]
        }
    ),
    "entra portal CSV": "Date (UTC),Request ID,User,Username,IP address,Location,Status,Sign-in error code\n"
    f'{WHEN},1,Al B,al,10.0.0.1,"Paris, Paris, FR",Failure,50126\n',
    "m365 API": json_lines(M365),
    "m365 Purview CSV": table(
        {"CreationDate": "3/4/2024", "Operation": "x", "UserId": "x", "AuditData": json.dumps(M365)}
    ),
    "gworkspace API": json.dumps(
        {
            "items": [
                {
                    "id": {"time": WHEN, "applicationName": "login"},
                    "actor": {"email": "al"},
                    "ipAddress": "10.0.0.1",
                    "events": [{"name": "login_failure", "parameters": [{"name": "a", "value": "b\\"}]}],
                }
            ]
        }
    ),
    "gworkspace console CSV": f"Date,Event,Description,User,IP address\n{WHEN},Failed login,al failed,al,10.0.0.1\n",
    "github export": "action,actor,org,created_at,actor_ip\nuser.failed_login,al,acme,1710496800000,10.0.0.1\n",
    "k8s event": json_lines(REQUEST),
    "ecs dotted and nested": json_lines(
        {
            "@timestamp": WHEN,
            "event": {"action": "login", "outcome": "failure"},
            "user.name": "al",
            "source": {"ip": "10.0.0.1"},
        }
    ),
    "splunk_csv JSON": json_lines(
        {"result": {"_time": WHEN, "_raw": "x", "user": "al", "src": "10.0.0.1", "action": "failure"}}
    ),
    "winlogbeat event": json_lines(
        {"@timestamp": WHEN, "winlog": {"channel": "Security", "event_id": 4625, "event_data": LOGON}}
    ),
    "evtx as JSON": json_lines(
        {
            "Event": {
                "System": {
                    "EventID": {"#text": 4625},
                    "Computer": "pc",
                    "TimeCreated": {"#attributes": {"SystemTime": WHEN}},
                },
                "EventData": LOGON,
            }
        }
    ),
    "eventviewer_csv Event Viewer": "Keywords,Date and Time,Source,Event ID,Task Category\n"
    f'Audit Failure,3/15/2024 10:00:00 AM,Microsoft-Windows-Security-Auditing,4625,Logon,"{PROSE}"\n',
    "eventviewer_csv PowerShell": "#TYPE EventLogRecord\n" + table({"Message": PROSE, "Id": 4625, "TimeCreated": WHEN}),
}

# In each, 10.0.0.1 sends 14 bytes to port 8080 of 10.0.0.2 over TCP at WHEN.
CONNECTIONS = {
    "zeek TSV": "#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_h\tid.resp_p\tproto\torig_bytes\tmissed_bytes\n"
    "1710496800.0\t10.0.0.1\t10.0.0.2\t8080\ttcp\t14\t0\n#close\n",
    "zeek without a header": "1710496800.0\tC1\t10.0.0.1\t4\t"
    "10.0.0.2\t8080\ttcp\t-\t1\t14\t0\tSF\t-\t0\tS\t1\t5\t1\t5\n",
    "zeek with labels after spaces": "#fields\tts\tid.orig_h\tid.resp_h\tid.resp_p\tproto\torig_bytes   label\n"
    "1710496800.0\t10.0.0.1\t10.0.0.2\t8080\ttcp\t14   Benign\n",
    "vpcflow in another order": "version account-id instance-id dstaddr srcaddr srcport dstport protocol packets bytes "
    "start end action log-status\n3 1 i-1 10.0.0.2 10.0.0.1 40000 8080 6 1 14 1710496800 1710496860 ACCEPT OK\n",
    "zeek JSON": json_lines(
        {
            "ts": WHEN,
            "id.orig_h": "10.0.0.1",
            "id.resp_h": "10.0.0.2",
            "id.resp_p": 8080,
            "proto": "tcp",
            "orig_bytes": 14,
        }
    ),
    "suricata flow": json_lines(
        {
            "timestamp": WHEN,
            "event_type": "flow",
            "src_ip": "10.0.0.1",
            "dest_ip": "10.0.0.2",
            "dest_port": 8080,
            "proto": "TCP",
            "flow": {"bytes_toserver": 14},
        }
    ),
    "vpcflow default": "2 123456789012 eni-1 10.0.0.1 10.0.0.2 40000 8080 6 1 14 1710496800 1710496860 ACCEPT OK\n",
    "vpcflow custom": "start srcaddr dstaddr dstport protocol bytes\n1710496800 10.0.0.1 10.0.0.2 8080 6 14\n",
    "argus CSV": "StartTime,Proto,SrcAddr,DstAddr,Dport,SrcBytes\n"
    "2024/03/15 10:00:00.000,tcp,10.0.0.1,10.0.0.2,8080,14\n",
}

STRACE = (
    '[pid    12] 1710496800.000001 read(3,  <unfinished ...>\n[pid    13] 1710496800.000002 open("/a", 0) = -1 ENOENT\n'
    '[pid    12] 1710496800.000003 <... read resumed>"", 1) = 0\n[pid    12] 1710496800.000004 +++ exited with 0 +++\n'
)
SAMPLES = FAILURES | CONNECTIONS | {"strace": STRACE}
