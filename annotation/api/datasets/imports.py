"""Uploads, which a job imports, and the imports that datasets are made of."""

from codecs import BOM_UTF8
from itertools import chain
from typing import Any

import django_filters as filters
from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings

from annotation.api.common.file_options import ReviewFileSerializer
from annotation.api.common.streaming import BINARY_RESPONSE, AnyAccept, file_download
from annotation.api.common.strict import Strict, reference
from annotation.api.operations.jobs import Cancellable, JobSerializer
from annotation.downloads import download
from annotation.models import Dataset, Import, Upload
from annotation.services.datasets.additions.outcomes import CREATED, IN_DOUBT, MATCHED, Outcome
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.additions.venue_matching import NO_ANSWERS, OTHER_VENUES, Answers
from annotation.services.datasets.imports import (
    PlannedPreview,
    cancel_upload,
    preview_file,
    receive_upload,
    retry_import,
    start_import,
)
from annotation.services.errors import ConflictError
from annotation.services.operations.files import stream_file
from modeling.common.errors import InputError
from modeling.files.accounts import SKIPPED_COLUMNS
from modeling.files.options import ColumnQuestion
from modeling.files.preview import Preview
from modeling.files.writing import csv_chunks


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


class ImportSerializer(serializers.ModelSerializer[Import]):
    file_name = serializers.CharField(
        source="file.name", default="", help_text="Blank for a merge of venues."
    )
    row_count = serializers.IntegerField(help_text="The sum of the five counts of rows.")
    mapping = serializers.DictField(child=serializers.CharField(), help_text="Field to column.")
    notes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Import
        fields = [
            *("id", "dataset", "file_name", "row_count", "imported_count", "without_text_count"),
            *("duplicate_count", "rejected_count", "mapping", "notes", "created_at"),
            *("edited_count", "matched_venue_count", "created_venue_count"),
        ]


class ImportFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter(queryset=Dataset.visible())


class ImportViewSet(viewsets.ReadOnlyModelViewSet[Import]):
    """The files that datasets are made of, each with an account of its rows."""

    queryset = Import.objects.filter(dataset__published=True).select_related("file")
    serializer_class = ImportSerializer
    filterset_class = ImportFilter

    @extend_schema(responses=BINARY_RESPONSE)
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The file as it was uploaded."""
        if not (file := self.get_object().file):
            raise NotFound("A merge of venues has no file.")
        return file_download(file)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take back a dataset's latest addition or merge, with the runs that saw it."""
        undo_import(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        responses=BINARY_RESPONSE,
        parameters=[OpenApiParameter("excel", bool, description="Start with a byte order mark.")],
    )
    @action(detail=True, content_negotiation_class=AnyAccept)
    def rejects(self, request: Request, pk: str) -> StreamingHttpResponse:
        """A CSV file of every row that was not imported, with its line and the reason."""
        file = self.get_object().skipped_file
        excel = serializers.BooleanField().to_internal_value(request.GET.get("excel", False))
        rows = stream_file(file) if file else map(str.encode, csv_chunks(SKIPPED_COLUMNS, []))
        chunks = chain([BOM_UTF8] * excel, rows)
        return download(chunks, f"import-{pk}-rejects.csv", "text/csv; charset=utf-8")


class NewUploadSerializer(ReviewFileSerializer, AnswersSerializer):
    dataset = reference(Dataset.visible(), required=False, help_text="To add to. Default: new.")
    name = serializers.CharField(max_length=200, required=False, help_text="Of a new dataset.")
    invented = serializers.BooleanField(default=False)
    dry_run = serializers.BooleanField(
        default=False, help_text="Only find the plan, which can then be confirmed."
    )

    def validate(self, attrs: Any) -> Any:
        super().validate(attrs)
        if "dataset" in attrs and attrs["invented"] != attrs["dataset"].invented:
            raise serializers.ValidationError({"invented": "Invented and real reviews never mix."})
        return attrs


class UploadSerializer(JobSerializer):
    result = ImportSerializer(read_only=True, allow_null=True, help_text="Once it has finished.")
    plan = PlanSerializer(
        read_only=True, allow_null=True, help_text="After a dry run, or a stop for a question."
    )

    class Meta:
        model = Upload
        fields = ["id", "dataset", "file_name", "status", "progress", "message", "result", "plan"]


class PreviewSerializer(serializers.Serializer[PlannedPreview]):
    encoding = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    mapping = serializers.DictField(child=serializers.CharField())
    problem = serializers.CharField(help_text="Why it cannot be imported like this, or blank.")
    asks_for = serializers.CharField(help_text="The field that needs a column, or blank.")
    complete = serializers.BooleanField(help_text="Whether the counts are of the whole file.")
    review_count = serializers.IntegerField()
    venue_count = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())
    reviews = serializers.SerializerMethodField()
    plan = PlanSerializer(allow_null=True, help_text="Null with a problem, or if not complete.")
    rating_scale = serializers.IntegerField(help_text="The file's best rating, or 0 with none.")

    def get_reviews(self, preview: Preview) -> list[dict[str, str]]:
        return [review._asdict() for review in preview.reviews]


class UploadViewSet(Cancellable, viewsets.ReadOnlyModelViewSet[Upload]):
    """A job imports a file. Poll until `status` is not queued or running."""

    queryset = Upload.objects.exclude(job=None).select_related("job", "result__file")
    serializer_class = UploadSerializer
    parser_classes = [MultiPartParser]

    def start_again(self, subject: Upload) -> None:
        retry_import(subject)

    def stop(self, subject: Upload) -> None:
        cancel_upload(subject)
        subject.refresh_from_db()

    @extend_schema(request=NewUploadSerializer, responses={202: UploadSerializer})
    def create(self, request: Request) -> Response:
        """Import a file into a new dataset, or add it to one."""
        form = NewUploadSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        (file_name, content), given = form.upload(), form.validated_data
        preview = preview_file(content, form.options(), given.get("dataset"), form.answers())
        if preview.asks_for:
            raise ColumnQuestion(preview.problem, field=preview.asks_for, columns=preview.columns)
        if preview.problem:
            raise InputError(preview.problem)
        if preview.plan and preview.plan.question and not given["dry_run"]:
            detail = f"{preview.plan.question} Answer with `venues` or `other_venues`."
            asked = {"detail": detail, "plan": PlanSerializer(preview.plan).data}
            return Response(asked, status.HTTP_400_BAD_REQUEST)
        target = {name: given[name] for name in ("dataset", "name", "invented") if name in given}
        upload = receive_upload(file_name=file_name, content=content, **target)
        try:
            start_import(upload, form.options(), preview, form.answers(), dry_run=given["dry_run"])
        except ConflictError:
            cancel_upload(upload)
            raise
        return Response(UploadSerializer(upload).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=NewUploadSerializer, responses=PreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """How a file would be read, and what it would add. Nothing is stored."""
        form = NewUploadSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        dataset = form.validated_data.get("dataset")
        preview = preview_file(form.upload()[1], form.options(), dataset, form.answers())
        return Response(PreviewSerializer(preview).data)

    @extend_schema(request=AnswersSerializer, responses={202: UploadSerializer})
    @action(detail=True, methods=["post"], parser_classes=api_settings.DEFAULT_PARSER_CLASSES)
    def confirm(self, request: Request, pk: str) -> Response:
        """Import a file whose job stopped at its plan. Answers add to those already given."""
        upload, form = self.get_object(), AnswersSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        answers = form.answers(Answers(**upload.answers))
        start_import(upload, upload.read_options, Preview(complete=False), answers)
        return Response(UploadSerializer(upload).data, status.HTTP_202_ACCEPTED)
