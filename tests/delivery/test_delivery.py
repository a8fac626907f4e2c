"""`finops send`, on loopback servers."""

import email
import email.policy
import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from bs4 import BeautifulSoup

from finops.common.errors import FinopsError
from finops.config.delivery import Smtp, Webhook
from finops.config.workspace import Workspace
from finops.delivery import send, webhook
from finops.delivery.mail import send_mail
from finops.delivery.messages import DeliveryError, Message
from finops.sources import http
from finops.store import atomic
from pipelines.graph import definitions_for
from tests.support import servers
from tests.support.estate import DAY
from tests.support.pages import soup

HOSTILE = "<!channel> =?utf-8?q?x=0d=0abcc:_spy@example.com?=\r\nbcc: spy@example.com"
MONTH = ("--month", "2026-03")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The webhook's clock moves only when it sleeps."""
    slept = []
    monkeypatch.setattr(webhook, "sleep", slept.append)
    monkeypatch.setattr(webhook, "monotonic", lambda: sum(slept))
    return slept


class Mailbox:
    def __init__(self):
        self.mails, self.refused = {}, set()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        [recipient] = envelope.rcpt_tos
        if recipient in self.refused:
            return "550 no such user"
        self.mails.setdefault(recipient, []).append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"


@pytest.fixture
def mailbox(estate, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    estate.put("ca.pem", authority.cert_pem.bytes())
    monkeypatch.setenv("SMTP_PASSWORD", "CANARY-right")

    def check_login(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"CANARY-right", handled=False)

    box, port = Mailbox(), servers.free_port()
    secured = {"tls_context": tls, "require_starttls": True, "auth_required": True, "authenticator": check_login}
    controller = Controller(box, "127.0.0.1", port, ready_timeout=60, **secured)
    smtp = {"host": "127.0.0.1", "port": port, "sender": "finops@example.com", "ca_file": "ca.pem"}
    estate.settings["delivery"] = {"smtp": smtp | {"username": "finops", "password_env": "SMTP_PASSWORD"}}
    estate.settings["teams"] = {
        "directory": {
            "alpha": {"recipients": ["gone@example.com", "a@example.com"], "budget_per_month": 50},
            HOSTILE: {"recipients": "h@example.com"},
        }
    }
    estate.pod("alpha-job", gpus=2, team="alpha")
    estate.pod("other-job", gpus=1, team=HOSTILE)
    estate.dcgm(0, pod="other-job")
    controller.start()
    yield box
    controller.stop()


def test_each_team_gets_its_own_statement_once(estate, mailbox):
    estate.run()
    assert "Sent 0" in estate.cli("send").out
    assert "Would send 3" in estate.cli("send", *MONTH, "--dry-run").out
    assert mailbox.mails == {}
    assert estate.cli("send", *MONTH).code == 0
    assert "Sent 0; 3 sent before" in estate.run().cli("send", *MONTH).out
    [mail], [other] = mailbox.mails["a@example.com"], mailbox.mails["h@example.com"]
    assert mail["Subject"] == "alpha: GPU cluster cost for March 2026 (provisional, 1 of 31 days)"
    assert "48.00 EUR" in mail.get_body().get_content()
    attached = {part.get_filename(): part.get_payload(decode=True) for part in mail.iter_attachments()}
    folder = estate.root / "focus_exports/2026-03/teams/alpha"
    assert attached.pop("showback.xlsx") == (folder / "showback.xlsx").read_bytes()
    # Away from the exports a link would be dead, so the page keeps only the words.
    sent, exported = BeautifulSoup(attached.pop("showback.html"), "html.parser"), soup(folder / "showback.html")
    assert (sent.select("a, nav"), len(exported.select("a")), attached) == ([], 4, {})
    assert sent.main.text == exported.main.text
    assert (other["Bcc"], "\n" in other["Subject"], "alpha" in other.get_body().get_content()) == (None, False, False)
    assert "Sent 3" in estate.cli("send", *MONTH, "--again").out


def test_no_run_publishes_between_the_text_of_a_mail_and_its_attachments(estate, mailbox, monkeypatch):
    estate.run()
    estate.pod("late-job", gpus=1, team="alpha")
    pending_messages = send.pending_messages

    def beside_a_run(workspace, month):
        messages = pending_messages(workspace, month)
        with ThreadPoolExecutor() as pool, suppress(FinopsError):
            pool.submit(estate.run).result()
        return messages

    monkeypatch.setattr(send, "pending_messages", beside_a_run)
    # The run gives up instead of waiting for its turn.
    monkeypatch.setattr(atomic, "LOCK_WAIT_SECONDS", 0)
    assert estate.cli("send", *MONTH).code == 0
    [mail] = mailbox.mails["a@example.com"]
    [page] = (part.get_content() for part in mail.iter_attachments() if part.get_filename() == "showback.html")
    assert ("48.00 EUR" in mail.get_body().get_content(), '"total">48.00<' in page) == (True, True)


def test_a_failed_mail_stops_no_other_and_is_retried(estate, mailbox, monkeypatch):
    estate.run()
    monkeypatch.setenv("SMTP_PASSWORD", "CANARY-wrong")
    refused = estate.cli("send", *MONTH)
    assert (refused.code, refused.err.count("refused the login"), "CANARY" in refused.err) == (1, 1, False)
    monkeypatch.setenv("SMTP_PASSWORD", "CANARY-right")
    mailbox.refused.add("gone@example.com")
    outcome = estate.cli("send", *MONTH)
    assert (outcome.code, "gone@example.com" in outcome.err, len(mailbox.mails)) == (1, True, 2)
    mailbox.refused.clear()
    assert estate.cli("send", *MONTH).code == 0
    assert [len(mails) for mails in mailbox.mails.values()] == [1, 1, 1]


def test_alerts_are_posted_once_as_plain_text_by_the_dagster_job(estate, mailbox, monkeypatch):
    estate.settings["delivery"]["webhook"] = {"url_env": "HOOK"}
    estate.settings["start"] = "2026-03-31"
    estate.rows = {
        ("c1", "2026-03-31", hour): json.loads(
            json.dumps(rows).replace(DAY, "2026-03-31").replace("2026-03-03", "2026-04-01")
        )
        for (_, _, hour), rows in estate.rows.items()
    }
    estate.dcgm(0, pod="other-job", day="2026-03-31")
    estate.run("2026-03-31")
    replies = [(500, "CANARY")]
    with servers.serving(lambda _: replies.pop() if replies else (200, "ok")) as hook:
        monkeypatch.setenv("HOOK", f"{hook.url}/services/CANARY")
        outcome = estate.cli("send")
        assert (outcome.code, "HTTP 500" in outcome.err, "CANARY" in outcome.err, len(mailbox.mails)) == (
            1,
            True,
            False,
            3,
        )
        defs = definitions_for(estate.root, Workspace.open(estate.root))
        assert defs.resolve_schedule_def("send_schedule").cron_schedule == "0 7 * * *"
        for _ in range(2):
            assert defs.resolve_job_def("send").execute_in_process().success
    failed, idle, budget = (json.loads(request.body)["text"] for request in hook.seen)
    assert failed == budget
    assert budget.startswith("Budget: alpha has passed 95 % for March 2026\n48.00 of 50.00 EUR")
    assert idle.startswith("Idle GPUs: &lt;!channel&gt;")
    assert "held 24 idle GPU-hours" in idle


def test_an_anomaly_is_posted(estate, monkeypatch):
    days = [f"2026-03-0{day}" for day in range(2, 7)]
    estate.settings["delivery"] = {"webhook": {"url_env": "HOOK"}}
    for day in days:
        estate.pod("steady", gpus=1, team="a", day=day)
    estate.pod("runaway", gpus=3, team="a", day=days[-1])
    with servers.serving(lambda _: (200, "ok")) as hook:
        monkeypatch.setenv("HOOK", hook.url)
        assert estate.run(*days).cli("send").code == 0
    assert [json.loads(request.body)["text"] for request in hook.seen] == [
        "Unusual cost: team a on 2026-03-06\n96.00 EUR, where 24.00 is usual: runaway/runaway (+72.00)."
    ]


def test_nothing_is_sent_unless_configured(estate):
    estate.write()
    outcome = estate.cli("send")
    assert (outcome.code, outcome.out.startswith("Nothing was sent")) == (0, True)


def post(monkeypatch, replies, count):
    """Returns the number of requests that `count` messages took."""
    with servers.serving(lambda _: replies.pop(0) if replies else (200, "ok")) as hook:
        monkeypatch.setenv("HOOK", hook.url)
        monkeypatch.setattr("time.sleep", webhook.sleep)  # stamina waits on the same clock
        poster = webhook.Poster(None, Webhook(url_env="HOOK"))
        for _ in range(count):
            poster.post(Message((), "title"))
    return len(hook.seen)


@pytest.mark.parametrize(
    ("status", "asked", "wait"),
    [
        (429, "30", 30),
        (429, "0", 1),
        (429, "soon", 2),
        (503, "Mon, 02 Mar 2026 12:00:45 GMT", 45),
        (429, "Mon Mar  2 12:00:45 2026", 45),
    ],
)
def test_the_webhook_gets_one_message_a_second_and_the_pause_that_it_asks_for(monkeypatch, waits, status, asked, wait):
    monkeypatch.setattr(http, "now", lambda: datetime(2026, 3, 2, 12, tzinfo=UTC))
    assert post(monkeypatch, [(200, "ok"), (status, "", {"Retry-After": asked})], 3) == 4
    assert waits == [1, wait, 1]


@pytest.mark.parametrize(("asked", "expected"), [(3600, []), (200, [200]), (5, [5, 5, 5])])
def test_waiting_for_the_webhook_is_bounded(monkeypatch, waits, asked, expected):
    with pytest.raises(DeliveryError, match=f"Send again in {asked:,} s") as failure:
        post(monkeypatch, [(429, "", {"Retry-After": asked})] * 9, 1)
    assert (waits, failure.value.is_channel_down) == (expected, True)


@pytest.mark.parametrize("status", [500, 503])
def test_a_message_that_may_have_arrived_is_not_posted_again(monkeypatch, waits, status):
    with pytest.raises(DeliveryError, match=f"answered HTTP {status}"):
        post(monkeypatch, [(status, "")], 1)
    assert waits == []


def test_a_mail_that_is_too_large_goes_without_its_workbook(tmp_path, caplog):
    folder, box, port = tmp_path / "2026-03/teams/a", Mailbox(), servers.free_port()
    folder.mkdir(parents=True)
    files = [folder / "showback.html", folder / "showback.xlsx"]
    for path, size in zip(files, (100, 20_000), strict=True):
        path.write_bytes(b"x" * size)
    controller = Controller(box, "127.0.0.1", port, ready_timeout=60, data_size_limit=10_000)
    controller.start()
    try:
        smtp = Smtp(host="127.0.0.1", port=port, security="none", sender="finops@example.com")
        send_mail(None, smtp, Message((), "title", "48.00 EUR\n", "a@example.com", files))
    finally:
        controller.stop()
    [mail] = box.mails["a@example.com"]
    assert [part.get_filename() for part in mail.iter_attachments()] == ["showback.html"]
    assert "not attached: showback.xlsx. See 2026-03/teams/a in the exports" in mail.get_body().get_content()
    assert "too large for the server" in caplog.text
