"""What the networks answer, and where each answer is among their outputs. All are log-odds."""

# The paper's four reasons, with what an owner would call them.
REASON_LABELS = {
    "problem": "Points out a problem",
    "competition": "Compares with a competitor",
    "event": "Reports an event or news",
    "linguistic": "Striking language",
}
REASONS = tuple(REASON_LABELS)
INCIDENT_LABELS = {
    "illness": "Illness or unsafe food",
    "contamination": "Pests or a foreign object",
    "safety": "Injury or hazard",
    "theft": "Theft or fraud",
    "abuse": "Harassment or discrimination",
}
INCIDENTS = tuple(INCIDENT_LABELS)
ASPECTS = (
    *("food", "drink", "product", "service", "cleanliness", "price", "waiting"),
    *("room", "location", "ambience", "amenities", "general"),
)
POLARITIES = ("negative", "neutral", "positive")

# Of a sentence.
GRADE = slice(0, 2)  # is its grade at least 1? Is it 2?
REASON = slice(2, 6)
INCIDENT = 6
KIND = slice(7, 12)  # of the incident, if it is one
PRAISE, BLAME = 12, 13
STARS = 14  # no log-odds: the stars of a review that says this, less USUAL_STARS
VECTOR = slice(15, 79)
SENTENCE_WIDTH = 79
USUAL_STARS = 4.0

# A network answers for each token. A sentence's answers are the mean of its tokens' first
# SENTENCE_WIDTH, weighted by the exponential of this one.
WEIGHT = 79

# Of a token. The skimmer has none of these.
INSIDE, OPENS, NAMED = 80, 81, 82  # in a target, its first token, and of a dish, drink or product
POLARITY = slice(83, 86)
ASPECT = slice(86, 98)
WIDTH = 98
