"""A study's results. The serializers only describe them: `Summary.to_json` writes them."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.strict import validated
from annotation.models.studies import Study
from annotation.services.errors import ConflictError
from annotation.services.studies.results import LEAD_LIMITS, USUAL_LEADS, estimate_for, results_of
from modeling.common.phrasing import counted
from modeling.stats.verdict import PEOPLE, THESE

_MOST_IN_MATRIX = 500  # annotators, unless it is asked for. That of 2,000 can take 70 MB


def _figure(help_text: str | None = None) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


def _interval(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FloatField(), min_length=2, max_length=2, **options
    )


def _by_scheme(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=_figure(), help_text=help_text)


def _texts(help_text: str | None = None) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


class ClaimSerializer(serializers.Serializer[Any]):
    settled = serializers.BooleanField(help_text="The leader beats every other scheme.")
    rival = serializers.CharField(allow_null=True, help_text="Over which the lead is least sure.")
    share = _figure("The leader's, against the rival.")
    interval = _interval(allow_null=True)


class VerdictSerializer(ClaimSerializer):
    """A study's verdict holds however often it is looked at."""

    sequential = serializers.BooleanField(help_text="It stops early, or is short of its plan.")
    pairs = serializers.IntegerField(help_text="That the verdict rests on.")
    annotators = serializers.IntegerField()
    leader = serializers.CharField(allow_null=True)
    more_votes = serializers.IntegerField(allow_null=True, help_text="If the lead holds.")
    annotators_differ = serializers.BooleanField(help_text="More people would help the most.")
    about = serializers.ChoiceField([THESE, PEOPLE], help_text="The claim that is the verdict.")
    these_annotators = ClaimSerializer(allow_null=True)
    people_like_them = ClaimSerializer(allow_null=True)
    rests_on_exclusions = serializers.BooleanField(help_text="The bounds are wider for that.")


class WordsSerializer(serializers.Serializer[Any]):
    headline = serializers.CharField()
    findings = _texts()
    caveats = _texts()


class DesignSerializer(serializers.Serializer[Any]):
    sampling = serializers.CharField(help_text="`adaptive`, or how the pairs were chosen.")
    stop_early = serializers.BooleanField()
    complete_at = serializers.IntegerField(help_text="Votes that complete a pair.")
    planned_votes = serializers.IntegerField()
    study_pairs = serializers.IntegerField(help_text="With those that have no vote.")
    pair_choice = serializers.CharField(
        allow_null=True, help_text="`extreme`, `random` or `given`."
    )


class StandardErrorSerializer(serializers.Serializer[Any]):
    clustered = serializers.FloatField(help_text="By pair and by annotator.")
    by_pair = serializers.FloatField()
    independent = serializers.FloatField()


class MatchupSerializer(serializers.Serializer[Any]):
    scheme = serializers.CharField()
    rival = serializers.CharField()
    wins = serializers.IntegerField()
    losses = serializers.IntegerField()
    share = serializers.FloatField()
    interval = _interval()


class StrengthSerializer(serializers.Serializer[Any]):
    scheme = serializers.CharField()
    group = serializers.IntegerField(help_text="Scores of different groups cannot be compared.")
    score = _figure("A group's geometric mean is 1.")
    interval = _interval(allow_null=True)
    wins = serializers.IntegerField()
    losses = serializers.IntegerField()
    undecided = serializers.IntegerField()


class RateSerializer(serializers.Serializer[Any]):
    votes = serializers.IntegerField()
    share = serializers.FloatField()
    interval = _interval()


class TallySerializer(serializers.Serializer[Any]):
    votes = serializers.DictField(child=serializers.IntegerField())
    undecided = serializers.IntegerField()
    share = _by_scheme("Of the decided votes, 0 to 1.")


class GroupSerializer(TallySerializer):
    share = _by_scheme("Of the decided votes in which the scheme was on offer.")
    share_interval = serializers.DictField(child=_interval(allow_null=True))


class MatchesSerializer(serializers.Serializer[Any]):
    with_people = RateSerializer(
        allow_null=True, help_text="People's votes that equal the judge's."
    )
    among_people = RateSerializer(allow_null=True, help_text="Those that equal another person's.")


class PlaceSerializer(serializers.Serializer[Any]):
    scheme = serializers.CharField()
    by_people = serializers.FloatField(help_text="From 1.")
    by_judge = serializers.FloatField()


class JudgeSummarySerializer(serializers.Serializer[Any]):
    judge = serializers.CharField()
    pairs = serializers.IntegerField(help_text="That people voted on too. The rest is of these.")
    decided = MatchesSerializer()
    with_undecided = MatchesSerializer(help_text="With undecided as a third answer.")
    ranking = PlaceSerializer(many=True)
    spearman = _figure("Of the two rankings, from 3 schemes on.")
    same_best = serializers.BooleanField(allow_null=True)


class ResultsSerializer(serializers.Serializer[Any]):
    """What `samr agreement --json` prints. Null stands for an undefined figure."""

    verdict = VerdictSerializer()
    words = WordsSerializer(help_text="The verdict in plain words.")
    design = DesignSerializer()
    schemes = _texts()
    vote_count = serializers.IntegerField(help_text="Without excluded votes, like every figure.")
    pair_count = serializers.IntegerField(help_text="Pairs that have a vote.")
    excluded_votes = serializers.IntegerField()
    excluded_annotators = _texts("The numbers of those whose votes were left out.")
    mean_share = _by_scheme("Every annotator weighs the same.")
    pooled_share = _by_scheme("Every decided vote weighs the same.")
    share_interval = serializers.DictField(
        child=_interval(allow_null=True), help_text="95%, of the pooled share, for one look."
    )
    standard_error = serializers.DictField(child=StandardErrorSerializer(allow_null=True))
    head_to_head = MatchupSerializer(many=True)
    bradley_terry = StrengthSerializer(many=True, allow_null=True, help_text="From 3 schemes on.")
    mean_bangdiwala_b = _figure()
    chance_bangdiwala_b = _figure()
    mean_cohen_kappa = _figure()
    chance_cohen_kappa = _figure()
    krippendorff_alpha = _figure()
    chance_krippendorff_alpha = _figure()
    side_bias = RateSerializer(allow_null=True, help_text="Votes for the text shown first.")
    length_bias = RateSerializer(allow_null=True, help_text="Votes for the longer text.")
    total = TallySerializer()
    annotators = serializers.DictField(child=TallySerializer(), help_text="By annotator number.")
    withheld = serializers.CharField(allow_null=True, help_text="Why some figures are null.")
    judges = JudgeSummarySerializer(many=True, help_text="Their verdicts are in no other figure.")
    by_category = serializers.DictField(child=GroupSerializer())
    by_venue = serializers.DictField(
        child=GroupSerializer(), help_text="By `venue_id`, for the 8 strongest schemes."
    )
    bangdiwala_b = serializers.ListField(
        child=serializers.ListField(child=_figure()),
        allow_null=True,
        help_text="Rows and columns are in the order of `annotators`. It is there as `matrix` "
        "says, but null where annotators times schemes pass 8,000.",
    )
    simulated = serializers.BooleanField()


class ResultsQuerySerializer(serializers.Serializer[Any]):
    matrix = serializers.BooleanField(
        required=False,
        help_text=f"Whether to give `bangdiwala_b`. Left out, up to {_MOST_IN_MATRIX} annotators.",
    )
    question = serializers.IntegerField(
        default=1, min_value=1, help_text="Its number. The first is the one that decides."
    )


class EstimateQuerySerializer(serializers.Serializer[Any]):
    lead = serializers.FloatField(
        required=False,
        min_value=LEAD_LIMITS[0],
        max_value=LEAD_LIMITS[1],
        help_text="The best scheme's share against each other one. Left out, four usual ones.",
    )


class VoteEstimateSerializer(serializers.Serializer[Any]):
    """Null stands where no number of votes from the expected annotators would do."""

    lead = serializers.FloatField()
    votes = serializers.IntegerField(allow_null=True, help_text="For even odds of a verdict.")
    minutes = serializers.IntegerField(allow_null=True, help_text="Of all annotators together.")
    pairs = serializers.IntegerField(allow_null=True, help_text="That the study must have.")
    enough_pairs = serializers.BooleanField()


class ResultActions(viewsets.GenericViewSet[Study]):
    @extend_schema(parameters=[ResultsQuerySerializer], responses=ResultsSerializer)
    @action(detail=True)
    def results(self, request: Request, pk: str) -> HttpResponse:
        """The verdict, shares, intervals, agreement, biases and breakdowns."""
        study = self.get_object()
        query = validated(ResultsQuerySerializer(data=request.query_params.dict()))
        if query["question"] > len(study.questions):
            asked = counted(len(study.questions), "question")
            raise serializers.ValidationError({"question": f"The study asks {asked}."})
        summary = results_of(study, query["question"] - 1)
        matrix = query.get("matrix", len(summary.annotators) <= _MOST_IN_MATRIX)
        body = summary.to_json(simulated=study.simulated, matrix=matrix)
        return HttpResponse(body, content_type="application/json")

    @extend_schema(
        parameters=[EstimateQuerySerializer], responses=VoteEstimateSerializer(many=True)
    )
    @action(detail=True, pagination_class=None, filter_backends=[])
    def estimates(self, request: Request, pk: str) -> Response:
        """The votes and minutes that a verdict is likely to take, with the design as it stands."""
        study = self.get_object()
        query = validated(EstimateQuerySerializer(data=request.query_params.dict()))
        if not study.pair_count:
            raise ConflictError("The study has no pairs yet.")
        leads = list(query.values()) or USUAL_LEADS
        return Response([estimate_for(study, lead)._asdict() for lead in leads])
