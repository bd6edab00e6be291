"""The template tag with which a draft shows what a verdict is likely to cost."""

from math import comb
from typing import Any

from django import template

from annotation.models.studies import Study
from annotation.services.studies.results import (
    LEAD_LIMITS,
    USUAL_LEADS,
    estimate_for,
    people_expected,
)

_LEADS = {str(n): n / 100 for n in range(100) if LEAD_LIMITS[0] <= n / 100 <= LEAD_LIMITS[1]}

register = template.Library()


@register.inclusion_tag("studies/results/_estimates.html", takes_context=True)
def estimates(context: template.RequestContext, study: Study) -> dict[str, Any]:
    """The address may ask for another `lead`, in percent."""
    if study.state != Study.Status.DRAFT:
        return {}
    asked = _LEADS.get(context.request.GET.get("lead", ""))
    leads = sorted({*USUAL_LEADS, asked or USUAL_LEADS[0]})
    return {
        "study": study,
        "estimates": [estimate_for(study, lead) for lead in leads],
        "matchups": comb(len(study.schemes), 2),
        "asked": asked,
        "limits": LEAD_LIMITS,
        "people": people_expected(study),
    }
