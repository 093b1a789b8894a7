"""Post signed, Slack-compatible JSON to public addresses only."""

import hmac
import html
import json
import socket
import time
from dataclasses import asdict
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

import urllib3
from django.conf import settings

from geoanomaly_web.notifications.message import Message, Undeliverable

TIMEOUT_SECONDS = 10
SLACK_SECTION_LENGTH = 3000
NAT64 = ip_network("64:ff9b::/96")


def post(url: str, secret: str, key: str, message: Message) -> None:
    body, now = json.dumps(payload(message)).encode(), str(int(time.time()))
    parts = urllib3.util.parse_url(url)
    headers = {
        "Host": parts.netloc or "",
        "Content-Type": "application/json",
        "Geoanomaly-Delivery": key,
        "Geoanomaly-Timestamp": now,
        "Geoanomaly-Signature": hmac.new(secret.encode(), f"{now}.".encode() + body, "sha256").hexdigest(),
    }
    host = (parts.host or "").strip("[]")
    tls: dict[str, Any] = {"server_hostname": host, "assert_hostname": host} if parts.scheme == "https" else {}
    # Connect to the very address that was checked, so that a second DNS answer cannot lead elsewhere.
    with urllib3.PoolManager(timeout=TIMEOUT_SECONDS, retries=False, **tls) as pools:
        pool = pools.connection_from_host(checked_address(host), parts.port, parts.scheme)
        answer = pool.urlopen("POST", parts.request_uri, body, headers, redirect=False, preload_content=False)
        answer.close()
    if answer.status >= 500 or answer.status in (408, 429):
        raise OSError(f"It answered {answer.status}.")
    if answer.status >= 300:
        advice = " Redirects are not followed: give the final address." if answer.status < 400 else ""
        raise Undeliverable(f"It answered {answer.status}.{advice}")


def payload(message: Message) -> dict[str, Any]:
    """Our fields, and Slack's `text` and `blocks`. Log text goes only where Slack reads no markup."""
    plain = "\n".join([message.title, *message.lines])[:SLACK_SECTION_LENGTH]
    return asdict(message) | {
        "text": f"{html.escape(message.title, quote=False)} {message.url}",
        "mrkdwn": False,
        "blocks": [
            {"type": "section", "text": {"type": "plain_text", "text": plain, "emoji": False}},
            {"type": "section", "text": {"type": "mrkdwn", "text": f"<{html.escape(message.url)}|Open geoanomaly>"}},
        ],
    }


def checked_address(host: str) -> str:
    addresses = [str(answer[4][0]) for answer in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    if refused := [address for address in addresses if not may_reach(address)]:
        raise Undeliverable(f"{refused[0]} is not a public address. GEOANOMALY_WEBHOOK_NETWORKS can allow it.")
    return addresses[0]


def may_reach(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = ip_address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if any(address in network for network in settings.WEBHOOK_NETWORKS):
        return True
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)
