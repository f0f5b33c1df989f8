"""The tuned constants of training. Changing one changes new models, and never a stored one."""

# The linear scorer.
TEXT_PENALTY = 0.8
"""Ridge's λ on text features."""
TOPIC_FEATURES = 30_000
"""Topics are learned from this many of the commonest features."""
TOPIC_WEIGHT = 0.4
"""The length of an average text's topic vector, beside tf-idf features of length under 1."""
TEXTS_FOR_FULL_TOPIC_WEIGHT = 10_000
"""A text scores more extremely for having shaped the topics: by 18% if there are 600 such texts.
With fewer texts than this the topics get less weight, which holds that bias near 2%."""
EMBEDDING_WEIGHT = 0.7
"""The length of the encoder's embedding, as a feature."""

# Which examples calibrate an issue. "Fair" ones were drawn by chance.
ENOUGH_NEGATIVES = 30
"""With fewer judged negatives, an issue borrows the examples that were not judged for it."""
AMPLE_FAIR_POSITIVES = 30
"""With this many, only the fair examples calibrate."""
ENOUGH_FAIR_POSITIVES = 10
"""With this many that no search or suggestion picked, the picked examples do not calibrate."""
ENOUGH_STORED = 200
"""Fewer stored cases say too little about the stream for examples to be compared with them."""
USUAL_WINDOW_CASES = 500
"""Stands in for the typical window while no case is stored."""

# The anchor: an issue's usual share.
ENOUGH_FAIR_TO_ANCHOR = 100
"""Fewer fair examples say less about the share than the stored cases' scores do."""
REWEIGHTED_ANCHOR_SPREAD = 1.0
"""In log-odds. Examples chosen for their labels give only a rough prior for the share."""

# Reweighting examples that are unlike the stored cases.
MOST_MATCHED_ISSUES = 12
"""Only the issues with the most positives are a large part of another's negatives."""
CLEARLY_UNLIKE = 3.0
"""Examples are reweighted if χ² is this many standard deviations above its mean."""
MISMATCH_VARIANCE = 1 / 1000
"""Added to 1/n in that test: held-out scores never quite match the stored cases' scores."""
LABEL_TILT_PENALTY, SCORE_TILT_PENALTY = 4.0, 1.0
"""Ridge penalties that hold the weights near even, when tilting by labels and by scores."""
HEAVIEST_WEIGHT = 8.0
"""No example weighs more than this many times the mean of its class."""

# Recognising examples that were found by search.
OVERUSED_Z = 3.5
"""The mean z-score of the three most overused words, above which examples were searched for."""
MOST_EFFECTIVE_EXAMPLES = 1_000
"""Caps the sample size in that z-score, or harmless differences would pass the bar."""
LEAST_HITS = 50
"""Fewer examples may share a few words by chance."""
MOST_KEYWORDS, HITS_HOLDING = 6, 0.95
"""A search is at most so many words, one of which is in this fraction of the examples."""
LEAST_REACH, MOST_REACH = 0.002, 0.3
"""The fraction of the stored cases that a plausible search finds."""
LEAST_PRECISION = 0.1
"""Examples with a smaller share of positives have words in common for another reason."""
STAND_INS = 400
"""How many stored cases are offered as negatives to an issue that has only a search's hits."""

# The ranker, for issues that are labelled from ranked cards.
ENOUGH_RANKED = 20
"""With this many answers to ranked cards, an issue is calibrated by its rank curve."""
RANKER_PENALTY = 0.4
RANKER_TOPICS, RANKER_TOPIC_TEXTS, RANKER_TOPIC_WEIGHT = 64, 4_000, 0.25
"""How many topics, from how many texts, and the length of an average text's topic vector."""
GUESS_WEIGHT, GUESS_WEIGHT_SPREAD = 0.04, 0.03
"""The prior mean and scale of what one standard deviation of the guess adds to a 0/1 target."""
RANKER_STAND_INS = 400
TOP_WITHOUT_STAND_INS = (0.1, 0.8)
"""No stand-in comes from the top of the ranking: twice the issue's share, within these bounds."""
ENCODED_LIKELY, ENCODED_BY_CHANCE = 300, 600
"""How many cases the encoder reads for a described issue. Issues share those drawn by chance."""
