"""Says what `finops send` has sent."""

from finops.config.workspace import Workspace
from finops.delivery.send import send


def send_and_tell(workspace: Workspace, month: str | None, *, dry_run: bool, again: bool) -> None:
    delivery = workspace.settings.delivery
    if not (delivery.smtp or delivery.webhook):
        print("Nothing was sent: finops.yaml has neither delivery.smtp nor delivery.webhook.")
        return
    outcome = send(workspace, month, dry_run=dry_run, again=again)
    verb = "Would send" if dry_run else "Sent"
    for message in outcome.sent:
        print(f"{verb} to {message.recipient or 'the webhook'}: {message.title}")
    print(f"{verb} {len(outcome.sent)}; {outcome.sent_before} sent before.")
    if delivery.smtp and not (outcome.sent or outcome.sent_before or outcome.failures):
        print("Statements go to the recipients in teams.directory once a month has all its days, or with --month.")
    outcome.raise_failures()
