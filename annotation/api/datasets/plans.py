"""What adding a file would do, and the answers to its questions."""

from typing import Any

from rest_framework import serializers

from annotation.api.common.strict import Strict
from annotation.services.datasets.additions.outcomes import CREATED, IN_DOUBT, MATCHED, Outcome
from annotation.services.datasets.additions.venue_matching import NO_ANSWERS, OTHER_VENUES, Answers


class AnswersSerializer(Strict):
    venues = serializers.JSONField(
        required=False,
        help_text='The venue_id in the file to that in the dataset, or to "" for a new venue.',
    )
    other_venues = serializers.ChoiceField(
        OTHER_VENUES, required=False, help_text="For every other venue in doubt. Default: ask."
    )

    def validate_venues(self, venues: Any) -> dict[str, str]:
        if not isinstance(venues, dict) or not all(isinstance(one, str) for one in venues.values()):
            raise serializers.ValidationError('Give an object such as {"Inn": "p7", "Deli": ""}.')
        if "\0" in "".join([*venues, *venues.values()]):
            raise serializers.ValidationError("Null characters are not allowed.")
        return venues

    def answers(self, earlier: Answers = NO_ANSWERS) -> Answers:
        given = self.validated_data
        venues = {**earlier.venues, **given.get("venues", {})}
        return Answers(venues, given.get("other_venues", earlier.others))


class NamedVenueSerializer(serializers.Serializer[Any]):
    venue_id = serializers.CharField()
    venue_name = serializers.CharField()
    address = serializers.CharField()


class PlannedVenueSerializer(NamedVenueSerializer):
    review_count = serializers.IntegerField(help_text="In the file.")
    new_count = serializers.IntegerField()
    outcome = serializers.CharField(help_text=f"{MATCHED}, {CREATED} or {IN_DOUBT}")
    match = NamedVenueSerializer(allow_null=True, help_text="The dataset's venue that it joins.")
    reason = serializers.CharField(help_text="Why it is in doubt.")
    candidates = NamedVenueSerializer(many=True, help_text="What it could be, the likeliest first.")


class EditSerializer(serializers.Serializer[Any]):
    review_id = serializers.CharField()
    venue_name = serializers.CharField()
    text = serializers.CharField()
    stars = serializers.CharField()
    earlier_text = serializers.CharField()
    earlier_stars = serializers.CharField()


class PlanSerializer(serializers.Serializer[Outcome]):
    new_count = serializers.IntegerField()
    duplicate_count = serializers.IntegerField()
    edited_count = serializers.IntegerField()
    rejected_count = serializers.IntegerField()
    without_text_count = serializers.IntegerField()
    matched_venue_count = serializers.IntegerField()
    created_venue_count = serializers.IntegerField()
    doubtful_venue_count = serializers.IntegerField(help_text="Their reviews count as new so far.")
    venues = PlannedVenueSerializer(many=True, help_text="All those in doubt, then 100 others.")
    edits = EditSerializer(many=True, help_text="The first five.")
    last_import = serializers.IntegerField(allow_null=True, help_text="What it was compared with.")
