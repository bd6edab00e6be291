"""What annotators compare. The texts never change once the study has them."""

from typing import Any

from django.db import models

# These rows are only ever deleted with their study, so a pair pays for no index and no check.
_OF_THE_STUDY: dict[str, Any] = {
    "on_delete": models.DO_NOTHING,
    "related_name": "+",
    "db_index": False,
    "db_constraint": False,
}


class PairGroup(models.Model):
    """What some pairs are about, such as a venue or a prompt. Results are broken down by it."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="groups")
    key = models.TextField()  # `venue_id` in the exports
    label = models.TextField()  # for the organiser
    # Annotators see these two above the pair, unless they are blank.
    heading = models.TextField(blank=True)
    category = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.label


class Text(models.Model):
    """A side or a context, stored once however many pairs show it."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="texts")
    key = models.TextField(blank=True)  # its id at the source
    text = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.text


class Pair(models.Model):
    """A vote for text_a counts for scheme_a, and one for text_b for scheme_b."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="pairs", db_index=False)
    number = models.PositiveIntegerField()  # from 1
    group = models.ForeignKey(PairGroup, **_OF_THE_STUDY)
    context = models.ForeignKey(Text, null=True, **_OF_THE_STUDY)
    text_a = models.ForeignKey(Text, **_OF_THE_STUDY)
    text_b = models.ForeignKey(Text, **_OF_THE_STUDY)
    # Indexes into the study's schemes, the lower first.
    scheme_a = models.PositiveSmallIntegerField(default=0)
    scheme_b = models.PositiveSmallIntegerField(default=1)
    length_a = models.PositiveIntegerField(default=0)  # characters
    length_b = models.PositiveIntegerField(default=0)
    # How far the two schemes disagree, where the source measures that.
    spearman = models.FloatField(null=True)
    rank_gap = models.FloatField(null=True)
    # True for a random half of the pairs. Every second annotator sees the opposite.
    a_first = models.BooleanField()
    turn = models.PositiveIntegerField(default=0)  # in the study's random order, from 0
    # All that ever changes. With a limit for each pair, or adaptive sampling: its holds and the
    # votes of people who are not excluded, and whether they have reached the limit.
    taken = models.PositiveIntegerField(default=0)
    filled = models.BooleanField(default=False)

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="unique_pair")]
        indexes = [
            models.Index(fields=["study", "filled", "turn"], name="pairs_in_turn"),
            models.Index(
                fields=["study", "scheme_a", "scheme_b", "taken", "turn"], name="pairs_of_a_matchup"
            ),
        ]

    def __str__(self) -> str:
        return f"Pair {self.number}"
