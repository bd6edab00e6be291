import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import annotation.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AdminLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "invented",
                    models.BooleanField(
                        default=False,
                        help_text="The reviews are made up, and are marked so wherever they show.",
                    ),
                ),
                ("review_count", models.PositiveIntegerField(default=0)),
                ("venue_count", models.PositiveIntegerField(default=0)),
                ("language_warning", models.TextField(blank=True)),
                ("published", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("samr.train", "Train"),
                            ("samr.choose_pairs", "Choose Pairs"),
                            ("samr.run_trial", "Run Trial"),
                            ("samr.rank_items", "Rank Items"),
                        ],
                        max_length=40,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("message", models.TextField(default="Waiting for a worker")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claim", models.UUIDField(null=True)),
                ("sent_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("notes", models.JSONField(default=list)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="annotation.dataset",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schemes", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "topics",
                    models.IntegerField(
                        default=20,
                        help_text="How many topics SAMR looks for. The paper uses 10 or 20.",
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(200),
                        ],
                    ),
                ),
                (
                    "rounds",
                    models.IntegerField(
                        default=25,
                        help_text="EM rounds of the SAMR fit. The paper uses 25.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(500),
                        ],
                    ),
                ),
                (
                    "penalty",
                    models.FloatField(
                        default=1.0,
                        help_text="The L1 weight λ. A higher one leaves fewer deviations above zero.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "min_count",
                    models.IntegerField(
                        default=5,
                        help_text="Words seen fewer times than this are ignored.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="minimum word count",
                    ),
                ),
                (
                    "seed",
                    models.IntegerField(
                        default=0,
                        help_text="The same reviews, settings and seed always give the same ranking.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "aggregate",
                    models.CharField(
                        choices=[("mean", "Mean over words"), ("max", "Max over words")],
                        default="mean",
                        help_text="A review's score is the mean or the maximum of its words' scores.",
                        max_length=10,
                        verbose_name="review score",
                    ),
                ),
                ("stop_words", models.JSONField()),
                ("unavailable", models.JSONField(default=dict)),
                ("vocabulary_size", models.PositiveIntegerField(null=True)),
                ("objective", models.JSONField(default=list)),
                ("sparsity", models.JSONField(default=dict)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run",
                        to="annotation.job",
                    ),
                ),
                (
                    "last_import",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Ranking",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scheme", models.CharField(max_length=100)),
                ("has_topics", models.BooleanField()),
                ("explained", models.BooleanField()),
                ("published", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rankings",
                        to="annotation.run",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="model_file",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotation.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="vocabulary_file",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotation.storedfile",
            ),
        ),
        migrations.CreateModel(
            name="OutsideScores",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                ("matched_count", models.PositiveIntegerField()),
                ("unmatched_count", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outside_scores",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "file",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="ItemRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schemes", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dimensions",
                    models.IntegerField(
                        default=64,
                        help_text="The length of each word's vector.",
                        validators=[
                            django.core.validators.MinValueValidator(8),
                            django.core.validators.MaxValueValidator(512),
                        ],
                    ),
                ),
                (
                    "negatives",
                    models.IntegerField(
                        default=5,
                        help_text="Random words set against each sampled edge.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                    ),
                ),
                (
                    "edge_samples",
                    models.IntegerField(
                        default=20000000,
                        help_text="The most edges to sample for one venue's embedding.",
                        validators=[
                            django.core.validators.MinValueValidator(1000),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "window",
                    models.IntegerField(
                        default=3,
                        help_text="Words this near each other count as occurring together.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                (
                    "min_count",
                    models.IntegerField(
                        default=5,
                        help_text="Words seen fewer times than this are ignored.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="minimum word count",
                    ),
                ),
                (
                    "seed",
                    models.IntegerField(
                        default=0,
                        help_text="The same reviews, settings and seed always give the same ranking.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                ("positive_words", models.JSONField(null=True)),
                ("unavailable", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=list)),
                ("proposed_venues", models.JSONField(default=list)),
                ("report", models.JSONField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_runs",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "last_import",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_run",
                        to="annotation.job",
                    ),
                ),
                (
                    "truth_file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AddField(
            model_name="import",
            name="file",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotation.storedfile",
            ),
        ),
        migrations.CreateModel(
            name="FileChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="annotation.storedfile",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schemes", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "topics",
                    models.IntegerField(
                        default=20,
                        help_text="How many topics SAMR looks for. The paper uses 10 or 20.",
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(200),
                        ],
                    ),
                ),
                (
                    "rounds",
                    models.IntegerField(
                        default=25,
                        help_text="EM rounds of the SAMR fit. The paper uses 25.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(500),
                        ],
                    ),
                ),
                (
                    "penalty",
                    models.FloatField(
                        default=1.0,
                        help_text="The L1 weight λ. A higher one leaves fewer deviations above zero.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "min_count",
                    models.IntegerField(
                        default=5,
                        help_text="Words seen fewer times than this are ignored.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="minimum word count",
                    ),
                ),
                (
                    "seed",
                    models.IntegerField(
                        default=0,
                        help_text="The same reviews, settings and seed always give the same ranking.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "aggregate",
                    models.CharField(
                        choices=[("mean", "Mean over words"), ("max", "Max over words")],
                        default="mean",
                        help_text="A review's score is the mean or the maximum of its words' scores.",
                        max_length=10,
                        verbose_name="review score",
                    ),
                ),
                ("stop_words", models.JSONField()),
                (
                    "datasets",
                    models.IntegerField(
                        default=10,
                        help_text="How many times the mixing is repeated. The paper uses 10.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "pseudo_venues",
                    models.IntegerField(
                        default=100,
                        help_text="How many mixed venues each dataset has. The paper uses 100.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="pseudo-venues",
                    ),
                ),
                (
                    "planted_reviews",
                    models.IntegerField(
                        default=5,
                        help_text="Reviews planted from a venue of a small category. The paper uses 5.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "own_reviews",
                    models.IntegerField(
                        default=15,
                        help_text="Reviews kept of the host, a venue of a large category. The paper uses 15.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                ("large_categories", models.JSONField(default=list)),
                ("small_categories", models.JSONField(default=list)),
                ("trials_left", models.PositiveIntegerField()),
                ("report", models.JSONField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "last_import",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "grades_file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True, help_text="Annotators never see it.", max_length=200
                    ),
                ),
                (
                    "simulated",
                    models.BooleanField(
                        default=False,
                        help_text="The votes come from a program. They are marked so, and people cannot join.",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.fields.new_token, max_length=32, unique=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "venues",
                    models.IntegerField(
                        default=30,
                        help_text="How many venues to take, lowest Spearman ρ first.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "pairs_per_venue",
                    models.IntegerField(
                        default=3,
                        help_text="How many pairs to take from each venue.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                    ),
                ),
                (
                    "min_reviews",
                    models.IntegerField(
                        default=15,
                        help_text="Venues with fewer reviews than this are left out.",
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="minimum reviews",
                    ),
                ),
                ("pair_count", models.PositiveIntegerField(default=0)),
                ("mean_spearman", models.FloatField(null=True)),
                ("shortfall", models.TextField(blank=True)),
                ("joined_count", models.PositiveIntegerField(default=0)),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="study",
                        to="annotation.job",
                    ),
                ),
                (
                    "ranking_a",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.ranking",
                    ),
                ),
                (
                    "ranking_b",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.ranking",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="studies",
                        to="annotation.run",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Annotator",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("name", models.CharField(blank=True, max_length=60)),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.fields.new_token, max_length=32, unique=True
                    ),
                ),
                ("seed", models.IntegerField(default=annotation.models.fields.new_seed)),
                ("vote_count", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="annotators",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "ordering": ["study_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.SmallIntegerField()),
                ("name", models.CharField(blank=True, max_length=100)),
                ("words", models.JSONField()),
                ("typical_words", models.JSONField()),
                ("review_count", models.PositiveIntegerField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topic_set",
                        to="annotation.run",
                    ),
                ),
            ],
            options={
                "ordering": ["run_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("result", models.JSONField(null=True)),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="annotation.evaluation",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trial",
                        to="annotation.job",
                    ),
                ),
            ],
            options={
                "ordering": ["evaluation_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Venue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("name", models.TextField()),
                ("named", models.BooleanField()),
                ("category", models.TextField(blank=True)),
                ("review_count", models.PositiveIntegerField()),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="venues",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("user_key", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("item", models.TextField(blank=True)),
                ("stars", models.TextField(blank=True)),
                ("date", models.TextField(blank=True)),
                ("day", models.DateField(null=True)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="annotation.import",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="annotation.venue",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RankedReview",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rank", models.IntegerField()),
                ("score", models.FloatField(null=True)),
                ("topic", models.SmallIntegerField(null=True)),
                ("word_scores", models.BinaryField()),
                ("reasons", models.TextField(blank=True)),
                ("polarity", models.TextField(blank=True)),
                ("passage", models.TextField(blank=True)),
                ("notable", models.BooleanField(null=True)),
                (
                    "ranking",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="annotation.ranking",
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.review",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.venue",
                    ),
                ),
            ],
            options={
                "ordering": ["ranking_id", "venue_id", "rank"],
            },
        ),
        migrations.CreateModel(
            name="RankedItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item", models.TextField()),
                ("label", models.TextField()),
                ("scheme", models.CharField(max_length=100)),
                ("rank", models.IntegerField(null=True)),
                ("score", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("mentions", models.PositiveIntegerField()),
                ("frequency_rank", models.IntegerField(null=True)),
                ("quotes_for", models.TextField(blank=True)),
                ("quotes_against", models.TextField(blank=True)),
                (
                    "item_run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="annotation.itemrun",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.venue",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("spearman", models.FloatField()),
                ("rank_gap", models.FloatField()),
                ("a_first", models.BooleanField()),
                (
                    "review_a",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.review",
                    ),
                ),
                (
                    "review_b",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.review",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs",
                        to="annotation.study",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.venue",
                    ),
                ),
            ],
            options={
                "ordering": ["study_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="OwnerLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scheme", models.CharField(max_length=100)),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.fields.new_token, max_length=32, unique=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="owner_links",
                        to="annotation.venue",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Menu",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lines", models.JSONField()),
                ("proposed", models.BooleanField(default=False)),
                (
                    "venue",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="menu",
                        to="annotation.venue",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("a_first", models.BooleanField()),
                (
                    "answer",
                    models.CharField(
                        choices=[
                            ("first", "First"),
                            ("second", "Second"),
                            ("undecided", "Undecided"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "annotator",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="annotation.annotator",
                    ),
                ),
                (
                    "pair",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="annotation.pair",
                    ),
                ),
            ],
            options={
                "ordering": ["annotator_id", "position"],
            },
        ),
        migrations.AddConstraint(
            model_name="ranking",
            constraint=models.UniqueConstraint(
                condition=models.Q(("published", True)),
                fields=("run", "scheme"),
                name="unique_ranking",
            ),
        ),
        migrations.AddConstraint(
            model_name="outsidescores",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="unique_scores"),
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="unique_annotator"),
        ),
        migrations.AddConstraint(
            model_name="topic",
            constraint=models.UniqueConstraint(fields=("run", "number"), name="unique_topic"),
        ),
        migrations.AddConstraint(
            model_name="venue",
            constraint=models.UniqueConstraint(fields=("dataset", "key"), name="unique_venue"),
        ),
        migrations.AddConstraint(
            model_name="rankedreview",
            constraint=models.UniqueConstraint(
                fields=("ranking", "venue", "rank"), name="unique_rank"
            ),
        ),
        migrations.AddIndex(
            model_name="rankeditem",
            index=models.Index(fields=["item_run", "venue"], name="items_of_venue"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="unique_pair"),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                fields=("annotator", "pair"), name="one_vote_a_pair"
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                fields=("annotator", "position"), name="one_vote_a_position"
            ),
        ),
    ]
