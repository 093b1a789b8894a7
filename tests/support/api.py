"""A client for a real server's API."""

from pathlib import Path

import urllib3

from tests.support.server import PASSWORD, wait_for

NEW_MEMBER = """
user = User.objects.create_user({name!r}, password={password!r})
membership = Membership.objects.create(user=user, workspace=Workspace.objects.create(name={name!r}), role=3)
result = Token(membership=membership, name="tests", scopes=["read", "upload", "triage", "tune"]).issue()
"""


class Api:
    """Acts with the token, or else as the administrator `name` of a new workspace."""

    def __init__(self, server, name="owner", token=None):
        self.server, self.token = server, token or server.shell(NEW_MEMBER.format(name=name, password=PASSWORD))
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def request(self, method, path, **options):
        url, headers = f"{self.server.url}/api/v1{path}", self.headers | {"Connection": "close"}
        return urllib3.request(method, url, headers=headers, retries=False, timeout=120, **options)

    def __call__(self, method, path, **options):
        answer = self.request(method, path, **options)
        assert answer.status < 300, answer.data
        return answer.json()

    def new_source(self, name):
        return self("POST", "/sources", json={"name": name})["id"]

    def upload(self, source, path):
        file = (Path(path).name, Path(path).read_bytes())
        return self("POST", f"/sources/{source}/uploads", fields={"file": file})[0]

    def ended(self, job):
        return wait_for(lambda: (row := self("GET", f"/jobs/{job}"))["finished"] and row)

    def cases(self, source, status="open"):
        return self("GET", f"/cases?source_id={source}&status={status}&limit=1000")["items"]

    def judge(self, case, verdict):
        return self("POST", f"/cases/{case['id']}/verdict", json={"verdict": verdict, "version": case["version"]})
