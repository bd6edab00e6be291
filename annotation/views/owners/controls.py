"""Template tags for follow-up: under a finding, under a review, and beside a venue's page."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.urls import reverse

from annotation.models import HandledMark, OwnerAnswer, Venue
from annotation.models.owners.follow_up import MOST_NOTE_CHARACTERS
from annotation.services.owners.follow_up import HandledMarks, Handling, answers_to
from annotation.views.owners.cards import FindingCard, ReviewCard
from annotation.views.owners.follow_up import finding_ticket
from annotation.views.owners.links import share_context

register = template.Library()


class FollowUp:
    """What has been said of a page's findings and reviews. The tags show nothing without it."""

    def __init__(
        self, dataset_id: int, findings: Sequence[FindingCard], reviews: Sequence[ReviewCard] = ()
    ) -> None:
        incidents = [one for one in findings if one.kind == "incident"]
        self._marks = HandledMarks(dataset_id, (key for one in findings for key in one.review_keys))
        asked = [*reviews, *(card for one in incidents for card in one.quotes)]
        self.answers = answers_to(dataset_id, (card.row.review.key for card in asked))

    def handling(self, finding: FindingCard) -> Handling:
        return self._marks.of(finding.kind, finding.subject, finding.review_keys)


@register.inclusion_tag("owners/follow_up/_handled.html", takes_context=True)
def handled_control(context: template.Context, finding: FindingCard) -> dict[str, Any]:
    if not (said := context.get("follow_up")):
        return {}
    action = ""
    if link := context.get("link"):
        action = reverse("owner-mark", args=[link.token]) if link.can_reply else ""
    elif context["can_edit"]:
        action = reverse("venue-mark", args=[finding.venue.pk])
    subject = HandledMark.subject_of(finding.kind, finding.subject)
    return {
        "handling": said.handling(finding),
        "action": action,
        "needs_csrf": not link,
        "ticket": action and finding_ticket(subject, finding.reviews),
        "anchor": f"{subject.replace(':', '-')}-{min(finding.reviews, default=0)}",
        "page": context["request"].get_full_path(),
        "most": MOST_NOTE_CHARACTERS,
    }


@register.inclusion_tag("owners/follow_up/_answer.html", takes_context=True)
def answer_buttons(context: template.Context, card: ReviewCard) -> dict[str, Any]:
    """Only an owner answers. Others see the answer."""
    if not (said := context.get("follow_up")):
        return {}
    link = context.get("link")
    return {
        "given": said.answers.get(card.row.review.key),
        "choices": OwnerAnswer.Answer.choices,
        "action": link and link.can_reply and reverse("owner-answer", args=[link.token]),
        "review": card.row.review_id,
        "page": context["request"].get_full_path(),
    }


@register.inclusion_tag("owners/follow_up/_share.html")
def share_panel(venue: Venue, scheme: str = "") -> dict[str, Any]:
    return share_context(venue) | {"scheme": scheme}
