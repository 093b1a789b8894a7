from tests.detectors.features.activity.office import Scan, does, office


def test_probes_outrank_broken_links_and_what_browsers_ask_for():
    asked = {
        "prober": ["/wp-login.php", "/.env"],
        "reader": ["/blog/gone"],
        "browser": ["/favicon.ico"],
        "early": ["/blog/1"],
    }
    missed = [does(client, "read", 2, failed=True, resource=path) for client in asked for path in asked[client]]
    scan = Scan(*missed, does("u0", "read", 3, resource="/blog/1"), base=office(12, 5))
    reason = scan.reasons("prober", 2)["probing"]
    assert scan.flagged["entity"].to_list() == ["prober"]
    assert reason.text == "2 failed requests for 2 paths that were never served: “/.env” and “/wp-login.php”"
    assert scan.lines(reason).height == 2
    assert not any("probing" in scan.reasons(client, 2) for client in ("browser", "early"))
