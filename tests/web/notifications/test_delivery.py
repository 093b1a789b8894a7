import hmac
import socket
import ssl

import pytest
import trustme
from django.utils import timezone

from geoanomaly_web.notifications import outbox, webhooks
from geoanomaly_web.notifications.message import Message
from geoanomaly_web.notifications.models import Delivery
from tests.support.receivers import MailServer, Webhook

HOSTILE = "<!channel> <https://example.com|click>\r\nBcc: thief@example.com"
MESSAGE = Message("cases", f"1 new case in {HOSTILE}", "http://127.0.0.1:8000/", [HOSTILE])


@pytest.fixture
def send(workspace):
    def send(target):
        outbox.send(workspace.destinations.create(target=target), MESSAGE)
        return attempt()

    return send


def attempt():
    delivery = Delivery.objects.latest("pk")
    outbox.deliver(delivery.pk)
    delivery.refresh_from_db()
    return delivery


def attempt_when_due():
    Delivery.objects.update(due=timezone.now())
    return attempt()


def answer_dns_with(monkeypatch, *addresses):
    """Resolve hooks.test to each address in turn, staying at the last."""
    answers, resolve = list(addresses), socket.getaddrinfo

    def fake(host, *rest, **options):
        if host == "hooks.test":
            host = answers.pop(0) if answers[1:] else answers[0]
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", fake)


def test_a_webhook_is_signed_over_its_time_and_body(send, loopback_allowed):
    with Webhook() as hook:
        delivery = send(hook.url)
    [(headers, body)] = hook.requests
    signed = headers["Geoanomaly-Timestamp"].encode() + b"." + body
    assert (
        headers["Geoanomaly-Signature"] == hmac.new(delivery.destination.secret.encode(), signed, "sha256").hexdigest()
    )
    assert (delivery.state, delivery.message) == ("sent", None)


def test_slack_is_given_no_markup_from_a_log():
    payload = webhooks.payload(MESSAGE)
    assert "<" not in payload["text"]
    assert [block["text"]["type"] for block in payload["blocks"] if "channel" in block["text"]["text"]] == [
        "plain_text"
    ]


def test_a_busy_receiver_is_tried_again_after_a_pause_under_the_same_key(send, loopback_allowed):
    with Webhook([503, 429]) as hook:
        assert send(hook.url).error == "It answered 503."
        assert attempt().attempts == 1
        assert [attempt_when_due().state for _ in range(3)] == ["waiting", "sent", "sent"]
    assert len(hook.requests) == 3
    assert len({headers["Geoanomaly-Delivery"] for headers, _ in hook.requests}) == 1


def test_a_receiver_that_stays_down_is_given_up_and_logged(send, loopback_allowed, administrator):
    with Webhook([500] * 9) as hook:
        send(hook.url)
        assert [attempt_when_due().state for _ in range(5)] == ["waiting"] * 4 + ["failed"]
    assert "It answered 500." in administrator.get("/settings/notifications/").text


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_by_default_a_webhook_cannot_reach_loopback_however_it_is_spelt(send, host):
    with Webhook() as hook:
        delivery = send(f"http://{host}:{hook.port}/")
    assert (delivery.state, hook.requests) == ("failed", [])
    assert "not a public address" in delivery.error


def test_only_public_addresses_pass_the_check():
    """The rule alone: nothing is sent to any of these."""
    inside = ["10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"]
    inside += ["fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
    assert [address for address in inside if webhooks.may_reach(address)] == []
    assert all(map(webhooks.may_reach, ["93.184.215.14", "2606:2800::1"]))


def test_a_redirect_is_not_followed(send, loopback_allowed):
    with Webhook(address=("127.0.0.2", 0)) as inner, Webhook([307], inner.url) as hook:
        delivery = send(hook.url)
    assert (delivery.state, inner.requests) == ("failed", [])


def test_a_changed_dns_answer_is_never_connected_to(send, loopback_allowed, monkeypatch):
    answer_dns_with(monkeypatch, "127.0.0.1", "127.0.0.2")
    with Webhook([503]) as hook, Webhook(address=("127.0.0.2", hook.port)) as inner:
        send(f"http://hooks.test:{hook.port}/")
        assert attempt_when_due().state == "failed"
    assert ([headers["Host"] for headers, _ in hook.requests], inner.requests) == ([f"hooks.test:{hook.port}"], [])


@pytest.mark.parametrize(("certified", "state"), [("hooks.test", "sent"), ("other.test", "waiting")])
def test_tls_is_checked_against_the_name_and_not_the_address(send, loopback_allowed, monkeypatch, certified, state):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(certified).configure_cert(tls)
    answer_dns_with(monkeypatch, "127.0.0.1")
    with authority.cert_pem.tempfile() as trusted, Webhook(tls=tls) as hook:
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        assert send(f"https://hooks.test:{hook.port}/").state == state


def test_mail_goes_by_smtp_and_log_text_adds_no_header(send, settings):
    with MailServer() as server:
        settings.CAN_SEND_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        assert send("team@example.com").state == "sent"
    [mail] = server.mails
    assert (mail["To"], mail["Bcc"], mail.get_content_type()) == ("team@example.com", None, "text/plain")
    assert "<!channel>" in mail.get_content()


@pytest.mark.parametrize(
    "target", ["file:///etc/hosts", "http://", "http://a:b@127.0.0.1/", "http://[x", "a@example.com"]
)
def test_a_destination_that_cannot_work_is_refused(administrator, workspace, target):
    assert "errorlist" in administrator.post("/settings/notifications/", {"target": target}).text
    assert not workspace.destinations.exists()
