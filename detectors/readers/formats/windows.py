"""Windows events as EVTX, through Winlogbeat, and as the CSV of Event Viewer or PowerShell."""

import polars as pl

from detectors.readers.columns import NOTHING, first, has, part
from detectors.readers.formats.base import Format
from detectors.readers.formats.windows_events import windows_declaration

MESSAGE = first("column 6", "Message", "Description")
# Event Viewer writes the event as prose: a field's name in the XML → what stands before it there.
LABELS = {
    "SubjectUserName": r"Subject ?:.*?Account Name",
    "TargetUserName": r"(?:New Logon|Logon Failed|Account Information|Locked Out):.*?Account Name|Logon Account",
    "AccountName": r"Account Name",
    "GroupName": r"Group Name",
    "IpAddress": r"(?:Source Network|Network|Client) Address",
    "LogonType": r"Logon Type",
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
    return part(MESSAGE, rf"(?s)(?:{LABELS[name]}):[ \t]*([^\r\n\t]*)") if name in LABELS else NOTHING


def in_evtx(name: str) -> pl.Expr:
    """Shippers such as NXLog put the same fields at the top."""
    cleared = [f"Event.UserData.LogFileCleared.{name}"] * (name == "SubjectUserName")
    return first(f"Event.EventData.{name}", *cleared, name)


def in_winlogbeat(name: str) -> pl.Expr:
    # Its Security and Sysmon modules move these to their ECS names.
    moved = {"User": "user.name", "IpAddress": "source.ip", "NewProcessName": "process.executable"}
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
            ("Date and Time", "Source", "Event ID"),
            ("TimeCreated", "Id", "Message"),
            ("TimeGenerated", "EventID", "Message"),
        ),
        time=first("Date and Time", "TimeCreated", "TimeGenerated"),
        **windows_declaration(
            code=first("Event ID", "Id"),
            provider=first("Source", "ProviderName"),
            host=first("MachineName", "Computer"),
            audit_failure=has(first("EntryType", "Keywords"), "(?i)fail|^-9218868437227405312$"),
            data=in_message,
        ),
    ),
]
