"""How much each word or pair of words praises or complains. The lists are model-written."""

_GLOWING = """
addicting addictive amazed amazing amazingly awesome beautifully best breathtaking brilliant
delectable delicious deliciously deliciousness delight delighted delightful delish divine excellent
exceptional exquisite fabulous fantastic fave favorite favorites favourite favourites flawless
gorgeous great heaven heavenly highlight impeccable incredible love loved lovely loves magical
magnificent marvelous mouthwatering outstanding perfect perfection perfectly phenomenal scrumptious
sensational spectacular standout stellar stunning sublime superb tastiest terrific thrilled
unforgettable winner wonderful wonderfully wow yum yumm yummm yummy
"""
_GOOD = """
adorable adore affordable authentic awsome bargain beautiful bliss bomb charming comforting crave
craveable cute delicate elegant enjoy enjoyable enjoyed fascinating fav faves favs flavorful
flavourful fluffy fresh freshest friendly fun gem generous good goodness hearty helpful hooked ideal
impressed impressive inexpensive interesting juicy killer legit liked lively luscious memorable
moist nice nicely peaceful perfecto pleasant pleased plentiful plump recommend recommendable
recommended refreshing relaxing satisfied satisfying savory silky solid succulent tasty tender treat
velvety worth worthwhile yay yummiest
"""
_FAIR = """
balanced buttery cheap clean cool cozy creamy creative crisp crispy crunchy decent enormous flaky
fragrant freshly homemade huge melt melted melts must reasonable reasonably rich smoky smooth soft
tastier unique
"""
_POOR = """
alright average basic bitter chewy edible expensive fatty fine fishy flat frozen gamey heavy messy
odd ok okay ordinary passable plain pricey pricy rough salty small sour sparse standard steep
strange tiny weird
"""
_BAD = """
annoying bad blah bland boring bummed bummer burned burnt chalky congealed crap crappy crowded dirty
disappoint disappointed disappoints dislike disliked dissapointed dissapointing dried dry dull
flavorless flavourless forgettable greasy gristly gritty gummy inconsistent lack lacked lacking
lackluster lacks lame limp lukewarm mediocre meh microwaved mush mushy oily overated overcooked
overdone overhyped overpowered overpowering overprice overpriced overrated oversalted poor poorly
regret regretted rubbery rude runny sad scrawny shame sinewy skimpy skip slimy sloppy smelly soggy
stale stingy subpar tasteless tough unappetizing uncooked undercooked underseasoned underwhelmed
underwhelming unfortunately unfriendly unimpressed unimpressive uninspired unpleasant unremarkable
unseasoned watery wilted worse wrong yikes
"""
_DIRE = """
atrocious avoid awful disappointing disappointment disgusting dreadful filthy gross hate hated
horrible horrid inedible letdown nasty pathetic rancid revolting ripoff rotten scam spoiled sucked
sucks terrible unacceptable waste worst yuck
"""
VERDICT_WORDS = frozenset((_GLOWING + _GOOD + _BAD + _DIRE).split())
# Negated, praise is a complaint, but a complaint is only mild praise: "not bad".
_NEGATED_PRAISE = -0.9
_NEGATED_COMPLAINT = 0.5

# ~ marks a negated word, and a full stop any pause or the edge of a clause. A pair's weight adds
# to those of its words.
_GLOWING_TERMS = """
to die, die for, must try, must have, must order, must get, must see, must visit, a must, top notch,
spot on, on point, the spot, blew me, blown away, this world, ~go ~wrong, can't ~beat, ~get ~enough,
~say ~enough, can't ~wait, can't ~stop, couldn't ~stop, ~be ~better, ~had ~better, ~been ~better,
don't ~miss, ~be ~missed, ~be ~happier, the star, nothing ~short
"""
_GOOD_TERMS = """
. get, . try, . order, i like, we like, really like, also like, actually like, well cooked,
well seasoned, very well, a hit, just right, too ., too !, too good, go for, stick with, stick to,
the bomb, your mouth, my mouth, to beat, ~find ~better, stood out, stands out, always get,
always order, definitely get, definitely try, should try, very happy, ~too, ~overly
"""
_POOR_TERMS = """
too, overly, a bit, a little, a tad, so so, could have, could use, needed more, be better,
been better, had better, find better, ~like, ~flavor, ~flavour, ~taste, ~fan, ~care, ~again,
~special, ~home, ~cooked, ~finish, don't ~get, don't ~order, not ~order, pass on, tasted like,
little flavor, used to, was cold, were cold, came cold
"""
_BAD_TERMS = """
stay away, let down, rip off, tourist trap, don't ~bother, sent back, it back, food poisoning,
be desired, watered down, over cooked, over priced, under cooked, from great, from good
"""


def term_weights() -> dict[str, float]:
    weights: dict[str, float] = {}
    words = {1.4: _GLOWING, 0.9: _GOOD, 0.45: _FAIR, -0.5: _POOR, -1.0: _BAD, -1.5: _DIRE}
    for weight, listed in words.items():
        negated = _NEGATED_PRAISE * min(weight, 1) if weight > 0 else _NEGATED_COMPLAINT
        for word in listed.split():
            weights |= {word: weight, f"~{word}": negated}
    terms = {1.2: _GLOWING_TERMS, 0.6: _GOOD_TERMS, -0.6: _POOR_TERMS, -1.2: _BAD_TERMS}
    for weight, listed in terms.items():
        weights |= {term.strip(): weight for term in listed.split(",")}
    return weights


def listed_words() -> set[str]:
    return {word.removeprefix("~") for term in term_weights() for word in term.split()}
