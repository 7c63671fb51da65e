"""Who is let in, what bad messages do, and what one page can do to another."""

import contextlib
import http.client
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from systems import linux_only, posix_only
from web_support import COMMAND, WAIT, Client, Refused, Served, until

from gridpilot.web import server as limits
from gridpilot.web.invitation import invitation

ECHO = [sys.executable, str(Path(__file__).with_name("echo_service.py"))]
TOKEN = "a-token-of-the-tests"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@pytest.fixture(scope="module")
def echo():
    served = Served(command=ECHO)
    yield served
    served.stop()


def get(served, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=WAIT)
    connection.request("GET", path, headers={**(UPGRADE if "socket" in path else {}), **headers})
    response = connection.getresponse()
    connection.close()
    return response


@linux_only("the list of another process's sockets")
def test_by_default_it_listens_on_loopback_alone(echo):
    sockets = [each for each in psutil.net_connections() if each.pid == echo.process.pid]
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
    assert echo.url == f"http://127.0.0.1:{echo.port}/"


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "127.0.0.1:9000", "[::1]:80"])
def test_its_own_page_is_let_in_through_any_tunnel(echo, host):
    assert get(echo, Host=host).status == 200
    assert get(echo, "/socket", Host=host, Origin=f"http://{host}").status == 101


@pytest.mark.parametrize(
    "host", ["site.example", "localhost.site.example", "127.0.0.1.site.example", "a@localhost", ""]
)
def test_a_site_that_points_its_name_at_us_is_refused(echo, host):
    assert get(echo, Host=host).status == 403
    assert get(echo, "/socket", Host=host, Origin=f"http://{host}").status == 403


@pytest.mark.parametrize("origin", ["http://site.example", "null", "http://127.0.0.1:1", ""])
def test_a_page_of_another_site_or_port_is_refused(echo, origin):
    assert get(echo, "/socket", Origin=origin).status == 403


def test_no_other_site_may_frame_the_page_and_it_loads_nothing_from_elsewhere(echo):
    policy = get(echo).headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    assert policy.startswith("default-src 'self';")


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/core/", "/a%00.js"])
def test_only_the_files_of_the_page_are_served(echo, path):
    assert get(echo, "/core/dom.js").headers["Content-Type"] == "text/javascript"
    assert get(echo, path).status == 404


def test_a_token_guards_everything_and_is_kept_in_a_cookie(serve):
    served = serve(command=ECHO, env={**os.environ, "GRIDPILOT_WEB_TOKEN": TOKEN})
    assert served.url.endswith(f"/?token={TOKEN}")
    for path in ("/", "/main.js", "/socket"):
        for query in ("", "?token=", f"?token={TOKEN}x", "?token=%C3%A9"):
            assert get(served, path + query).status == 403
    cookie = get(served, f"/?token={TOKEN}").headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    cookie = cookie.split(";")[0]
    assert get(served, "/socket", Cookie=cookie).status == 101
    assert get(served, "/socket", Cookie=cookie, Origin="http://site.example").status == 403
    assert get(served, Cookie=cookie, Host="site.example").status == 403
    assert (
        get(served, Cookie=cookie, Host=f"{socket.gethostname().split('.')[0]}.local").status == 200
    )


def test_opened_to_a_network_it_needs_a_token():
    if subprocess.run("unshare --net ip link", shell=True, capture_output=True).returncode:
        pytest.skip("needs a network namespace of its own")
    set_up = "ip link set lo up && ip address add 192.0.2.1/32 dev lo"
    visit = """if True:
        import sys, urllib.request
        from web_support import Client, Served
        served = Served("--host", "0.0.0.0", command=sys.argv[1:])
        try:
            print(served.url, Client(served.url, compress=15).request("echo", text="hi")["text"])
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(served.url.split("?")[0])
        except OSError as error:
            print(error.code)
        finally:
            served.stop()
    """
    words = ["unshare", "--net", "sh", "-c", f'{set_up} && exec "$@"', "sh", sys.executable, "-c"]
    done = subprocess.run(
        [*words, visit, *ECHO], cwd=Path(__file__).parent, capture_output=True, text=True
    )
    assert re.fullmatch(r"http://192.0.2.1:\d+/\?token=[\w-]{22} hi\n403\n", done.stdout), (
        done.stderr
    )


def test_a_link_with_a_token_is_also_shown_as_a_qr_code():
    assert invitation("http://127.0.0.1:8765/") == ""
    lines = invitation(f"http://192.0.2.1:8765/?token={TOKEN}").splitlines()
    assert "█ ▄▄▄▄▄ █" in " ".join(lines[1].split())  # the top of a corner's square
    assert len(lines) < 24


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        (["--port", "TAKEN"], {}, "is in use"),
        (["--host", ""], {}, "the host must be an address"),
        ([], {"GRIDPILOT_WEB_TOKEN": "short"}, "16 to 128"),
        (["--console", "demo"], {}, "gridpilot demo MAP --web"),
        (["nowhere.txt"], {}, "nowhere.txt"),
        (["demo", "--"], {}, "after --"),
    ],
)
def test_a_bad_command_is_refused_before_anything_is_served(echo, words, variables, message):
    words = [str(echo.port) if word == "TAKEN" else word for word in words]
    done = subprocess.run(
        [*COMMAND, "web", *words],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=WAIT,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "data",
    ["", "[]", '{"name": 1}', '{"name": "echo", "id": []}', "[" * 100_000, b"\xff" * 9],
    ids=len,
)
def test_a_bad_message_is_explained_and_the_connection_lives_on(echo, data):
    with Client(echo.url) as client:
        client.send(data)
        assert "message" in client.wait("error")
        assert client.request("echo", text="still") == {"text": "still"}


def test_errors_reach_the_page_in_words(echo):
    with Client(echo.url) as client:
        for name, message in (("echo", "text must be"), ("x", "no request"), ("crash", "its own")):
            with pytest.raises(Refused, match=message):
                client.request(name)


def test_a_message_past_the_limit_ends_only_its_own_connection(echo):
    with Client(echo.url) as other, Client(echo.url) as client:
        assert client.wait("hello")["mostBytes"] == limits.MOST_BYTES["console"]
        with contextlib.suppress(ConnectionError):
            client.send(bytes(limits.MOST_BYTES["console"] + 1))
        until(lambda: client.is_closed)
        assert other.request("echo", text="hi") == {"text": "hi"}


def test_a_slow_request_holds_up_neither_other_pages_nor_urgent_requests(serve):
    served = serve(command=ECHO)
    with Client(served.url) as slow, Client(served.url) as other:
        slow.request("echo", text="joined")
        blocked, behind = slow.post("block"), slow.post("echo", text="behind")
        assert other.request("echo", text="hi") == {"text": "hi"}
        assert blocked.empty() and behind.empty()
        slow.request("unblock")
        assert behind.get(timeout=WAIT)["body"] == {"text": "behind"}


def test_a_frozen_page_holds_up_nobody_and_then_skips_what_it_has_missed(serve):
    served = serve(command=ECHO)
    with Client(served.url) as frozen, Client(served.url) as other:
        other.request("stream")
        first = frozen.wait("frame")["number"]
        thaw = frozen.stall()
        other.wait("frame", lambda frame: frame["number"] > first + 1500)
        thaw.set()
        last = frozen.wait("frame", lambda frame: frame["number"] > first + 1500)["number"]
        numbers = [body["number"] for name, body in frozen.news if name == "frame"]
        assert numbers == sorted(numbers)
        assert sum(first < number <= last for number in numbers) < 750


def test_pages_that_leave_are_forgotten_and_too_many_are_turned_away(serve):
    served = serve(command=ECHO)
    clients = [Client(served.url) for _ in range(limits.MOST_VIEWERS + 1)]
    until(lambda: clients[-1].is_closed)
    assert clients[-1].socket.close_code == limits.TRY_AGAIN_LATER
    for client in clients[1:]:
        client.close()
    with clients[0] as first:
        until(lambda: first.request("viewers")["count"] == 1)


@posix_only("signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "stdin"])
def test_it_ends_in_order_even_with_a_frozen_page(serve, how):
    served = serve("--until-stdin-closes", command=ECHO, stdin=subprocess.PIPE)
    with Client(served.url) as client:
        client.request("stream")
        thaw = client.stall()
        if how == "stdin":
            served.process.stdin.close()
        else:
            served.process.send_signal(getattr(signal, how))
        status = served.process.wait(WAIT)
        thaw.set()
    assert (status, served.process.stdout.read()) == (0, b"closed with 0 viewers\n")
