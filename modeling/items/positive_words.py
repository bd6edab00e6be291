"""The default words of praise, for food and for places.

They are matched by stem, so words that share theirs with a common neutral word are left out:
"friendly" would count every "friend", and "helpful" every "help".
"""

from modeling.common.settings import ItemSettings

_GENERAL = """
admirable adorable affordable amazing astonishing astounding awesome bargain beautiful best bliss
brilliant charming classy clean comfortable cosy courteous cozy cute delight delightful divine
elegant enjoy excellent exciting exquisite extraordinary fab fabulous fantastic fascinating fav fave
favorite favourite finest flawless fun gem generous glad glorious good gorgeous great greatest happy
heavenly highlight ideal immaculate impeccable impressive incredible inspiring joy legendary love
lovely magical magnificent marvellous marvelous masterpiece memorable nice nicest outstanding
paradise perfect phenomenal pleasant pleasure recommend satisfying sensational splendid spotless
standout stellar sublime superb superior terrific thrilling unbeatable unforgettable winner
wonderful worthwhile wow
"""
_FOOD = """
addictive aromatic authentic buttery creamy crisp crispy crunchy decadent
delectable delicate delicious delish flaky flavorsome flavoursome fluffy fragrant fresh freshest
hearty homemade juicy luscious moist mouthwatering refreshing savory savoury scrumptious silky
succulent tastiest tasty tender velvety wholesome yum yummy zesty
"""
_PLACES = """
awe breathtaking captivating dazzling enchanting entertaining graceful idyllic lush majestic
mesmerising mesmerizing peaceful picturesque pristine quaint relaxing scenic serene spectacular
stunning tranquil vibrant
"""
POSITIVE_WORDS = frozenset((_GENERAL + _FOOD + _PLACES).split())


def positive_words_of(settings: ItemSettings) -> frozenset[str]:
    return POSITIVE_WORDS if settings.positive_words is None else settings.positive_words
