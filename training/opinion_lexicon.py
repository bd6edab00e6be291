"""What words are taken to mean before any stars are seen. The lists are model-written.

Fitting starts from these weights, so a word that is rare in the starred reviews keeps its sense.
"""

_GLOWING = """
addicting addictive amazing amazingly awesome beautifully best breathtaking brilliant delectable
delicious deliciously deliciousness delight delightful delish divine excellent exceptional exquisite
fabulous fantastic fave favorite favorites favourite favourites gorgeous great heaven heavenly
highlight incredible love loved loves lovely magical magnificent marvelous mouthwatering outstanding
perfect perfection perfectly phenomenal scrumptious sensational spectacular standout stellar
stunning sublime superb terrific unforgettable winner wonderful wonderfully wow yum yumm yummm yummy
"""
_GOOD = """
affordable authentic bargain beautiful bomb charming comforting crave craveable delicate enjoy
enjoyable enjoyed fascinating flavorful flavourful fluffy fresh freshest fun generous good hearty
impressed impressive interesting juicy liked luscious memorable moist nice nicely pleasant pleased
recommend recommended refreshing satisfied satisfying silky solid succulent tasty tender worth
worthwhile
"""
_FAIR = """
balanced buttery creamy crisp crispy crunchy decent flaky fragrant happy hit melt melted melts must
rich smooth soft special try unique
"""
_POOR = """
alright average basic chewy cold expensive fatty fishy heavy ordinary plain pricey pricy rough
salty sour strange tiny weird
"""
_BAD = """
bad bland blah boring burned burnt crowded dirty disappoint disappointed disappoints dislike
disliked dried dry dull flavorless flavourless forgettable greasy gristly gritty lack lacked lacking
lackluster lacks limp lukewarm mediocre meh mushy oily ok okay overcooked overdone overhyped
overpowered overpowering overpriced overrated oversalted poor poorly regret regretted rubbery sad
skimpy skip slimy soggy stale subpar tasteless tough uncooked undercooked underseasoned underwhelmed
underwhelming unappetizing unimpressed unimpressive uninspired unpleasant unremarkable watery wilted
worse wrong
"""
_DIRE = """
atrocious avoid awful disappointing disappointment disgusting dreadful filthy gross hate hated
horrible horrid inedible letdown nasty pathetic rancid ripoff rotten scam spoiled sucked sucks
terrible waste worst yuck
"""
# Negated, praise is a complaint, but a complaint is only mild praise: "not bad".
_NEGATED_PRAISE = -0.9
_NEGATED_COMPLAINT = 0.5

# ~ marks a negated word, and a full stop any pause or the edge of a clause.
_PHRASES = {
    1.2: "to die, die for, must try, must have, must order, must get, must see, a must, top notch, "
    "spot on, on point, the spot, blew me, blown away, this world, ~go ~wrong, can't ~beat, "
    "~get ~enough, can't ~wait, can't ~stop, couldn't ~stop, ~be ~better, ~had ~better, "
    "~been ~better, don't ~miss, ~be ~missed, can't ~recommend, ~be ~happier, the star",
    0.7: ". get, . try, i like, really like, well done, well cooked, well seasoned, a hit, "
    "just right, too ., too !, go for, stick with, stick to, the bomb, ~disappoint, "
    "~disappointed, your mouth, my mouth",
    -0.7: "too, overly, a bit, a little, a tad, so so, could have, could use, needed more, "
    "be better, been better, had better, ~like, ~flavor, ~flavour, ~taste, ~fan, ~care, ~again, "
    "~much, ~special, ~spectacular, ~home, ~finish, don't ~get, don't ~order, not ~order, "
    "pass on, tasted like, little flavor, over cooked, over priced, under cooked, from great",
    -1.2: "stay away, let down, rip off, tourist trap, don't ~bother, sent back, it back, "
    "food poisoning, be desired, fell flat, watered down",
}


def prior_weights() -> dict[str, float]:
    weights: dict[str, float] = {}
    graded = {1.4: _GLOWING, 0.9: _GOOD, 0.45: _FAIR, -0.5: _POOR, -1.0: _BAD, -1.5: _DIRE}
    for weight, words in graded.items():
        negated = _NEGATED_PRAISE * min(weight, 1) if weight > 0 else _NEGATED_COMPLAINT
        for word in words.split():
            weights[word] = weight
            weights[f"~{word}"] = negated
    for weight, phrases in _PHRASES.items():
        weights |= dict.fromkeys(phrases.split(", "), weight)
    return weights
