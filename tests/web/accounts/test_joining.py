import re
from datetime import timedelta

from django.test import Client

from geoanomaly_web.accounts import people
from geoanomaly_web.accounts.first_account import setup_link
from geoanomaly_web.accounts.models import AuditEntry, Role, User
from tests.support.members import PASSWORD


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


def invite(administrator, role=Role.ANALYST):
    page = administrator.post("/settings/people/", {"email": "new@example.com", "role": role}).text
    return re.search(r"/join/[^<]+", page)[0]


def test_the_setup_link_creates_one_owner_and_then_stops_working(client):
    link = setup_link()
    assert client.post(link, account("first")).url == "/"
    assert Client().post(link, account("second")).status_code == 403
    owner = User.objects.get()
    assert owner.is_superuser
    assert owner.memberships.get().role == Role.ADMINISTRATOR
    assert setup_link() is None


def test_a_guessed_setup_link_is_refused(client):
    assert client.post(f"/setup/{'0' * 32}/", account("first")).status_code == 403
    assert not User.objects.exists()


def test_a_weak_password_is_refused(client):
    page = client.post(setup_link(), {"username": "first", "password1": "password", "password2": "password"})
    assert "too common" in page.text
    assert not User.objects.exists()


def test_an_invitation_lets_one_person_in_with_its_role(administrator, workspace, client):
    link = invite(administrator, Role.VIEWER)
    assert client.post(link, account("new")).status_code == 302
    assert workspace.memberships.get(user__username="new").role == Role.VIEWER
    assert Client().post(link, account("another")).status_code == 403
    assert AuditEntry.objects.filter(topic="access", actor="new", text__contains="Joined as viewer").exists()


def test_someone_with_an_account_joins_a_second_workspace_and_can_switch(administrator, workspace, outsider):
    theirs = outsider.user.memberships.get().workspace
    outsider.post(invite(administrator))
    assert outsider.get(f"/settings/?workspace={workspace.pk}").wsgi_request.workspace == workspace
    assert outsider.get("/settings/").wsgi_request.membership.role == Role.ANALYST
    assert outsider.get(f"/settings/?workspace={theirs.pk}").wsgi_request.workspace == theirs


def test_a_link_cannot_switch_to_a_workspace_that_is_not_yours(workspace, outsider):
    assert outsider.get(f"/settings/?workspace={workspace.pk}").wsgi_request.workspace != workspace


def test_an_expired_invitation_is_refused(administrator, client, monkeypatch):
    link = invite(administrator)
    monkeypatch.setattr(people, "INVITATION_LIFE", timedelta(seconds=-1))
    assert client.get(link).status_code == 403


def test_a_revoked_invitation_is_refused(administrator, workspace, client):
    link = invite(administrator)
    administrator.post(f"/settings/invitations/{workspace.invitations.get().pk}/revoke/")
    assert client.get(link).status_code == 403


def test_an_invitation_is_mailed_where_mail_is_set_up(administrator, settings, mailoutbox):
    settings.CAN_SEND_MAIL = True
    link = invite(administrator)
    assert [(mail.to, link in mail.body) for mail in mailoutbox] == [(["new@example.com"], True)]
