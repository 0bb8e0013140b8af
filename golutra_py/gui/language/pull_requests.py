"""Says how a pull request stands, in the user's language."""

from golutra_py.gui.language.remark import Remark
from golutra_py.gui.language.wording import translate
from golutra_py.protocol.pull_requests import CheckState, PullRequest, Review


def pull_request_status(pull: PullRequest) -> Remark:
    """Return its number, and how its last commit has fared. An approval of an earlier commit does not count."""
    name = translate("Forge", "Pull request {number}").format(number=pull.number)
    if pull.state != "open":
        ending = translate("Forge", "merged") if pull.state == "merged" else translate("Forge", "closed")
        return Remark(f"{name} · {ending}", "success" if pull.state == "merged" else "warning")
    if pull.trouble:
        return Remark(" · ".join((name, translate("Forge", "may be out of date"))))
    checks = {
        "pending": translate("Forge", "checks are running"),
        "passed": translate("Forge", "checks passed"),
        "failed": translate("Forge", "checks failed"),
    }
    verdicts = {each.verdict for each in pull.reviews if each.commit == pull.commit}
    review = translate("Forge", "approved") if "approved" in verdicts else translate("Forge", "waits for a review")
    review = translate("Forge", "changes requested") if "changes_requested" in verdicts else review
    color = (
        "danger"
        if pull.checks == "failed"
        else "success"
        if verdicts == {"approved"} and pull.checks != "pending"
        else "text_muted"
    )
    return Remark(" · ".join(filter(None, (name, checks.get(pull.checks or ""), review))), color)


def check_words(state: CheckState) -> Remark:
    return {
        "pending": Remark(translate("Forge", "Running"), "accent"),
        "passed": Remark(translate("Forge", "Passed"), "success"),
        "failed": Remark(translate("Forge", "Failed"), "danger"),
    }[state]


def review_words(review: Review) -> Remark:
    if review.verdict == "approved":
        return Remark(translate("Forge", "Approved"), "success")
    return Remark(translate("Forge", "Changes requested"), "warning")
