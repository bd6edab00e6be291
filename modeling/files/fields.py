"""The one table of what exports call each field.

A column's name is reduced to its letters and digits, so `Review Text`, `review_text` and
`review.text` are one name. A pattern must match all of it, which is what keeps
`reviewReply.comment` from being a comment, and `user.location.name` from being a venue.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from modeling.common.errors import InputError
from modeling.files.options import ReadOptions

PARENT = "parent"  # starts the name of what a nested record takes from the record around it
CLUES = "liked", "disliked", "address", "label", "kind", "hint"  # not for the user to map
JOIN = " + "  # between columns that make one text


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_PLACE = _any("""
    venue business(?:es|unit)? place restaurant hotel store shop branch outlet attraction company
    establishment facility property listing poi cafe clinic merchant
    filiale geschaft betrieb etablissement restaurante negocio sucursal lugar tienda ristorante
    estabelecimento loja tempat toko cabang
""")
_VENUE = (
    f"(?:(?:{PARENT}|(?:google|gmap|yelp|fsq)?(?:{_PLACE}|location))s?(?:info|details?|data)?)+"
)
_CHAIN = f"(?:{PARENT})?(?:businessunit|company)"  # a venue, unless a branch has an id too
_PERSON = _any("""
    user author reviewer customer guest member contributor consumer profile reviewed?by
    autor auteur autore usuario utilisateur benutzer verfasser автор
""")
_REVIEW = "(?:(?:user|customer|guest|google)?reviews?|tips?|comments?)"
_USER = f"{_REVIEW}?(?:{_PERSON}(?:attribution|info|profile|data)?)+"
_NAME = "(?:(?:display|full)?name(?:text)?|title)"
_LINK = "(?:url|uri|link)"
_STARS = "(?:stars?|(?:five)?stars?rating|rating(?:value|stars?)?|bubbles?(?:rating)?|bubblerating)"
_WHEN = "(?:date|time|datetime|timestamp)"
_MADE = "(?:publish(?:ed)?|creat(?:ed?|ion)|post(?:ed)?|written|submitted|reviewed)"
_ADDRESS = "(?:(?:full|formatted|street)?address|adresse|direccion|indirizzo|endereco|alamat)"

# For each field, from the surest name to the least. Its own name comes before them all.
_NAMES = {
    "text": [
        f"{_REVIEW}(?:text|body|content|full|comments?|description|message)(?:text|published)?"
        "|(?:text|full|body|content)(?:of)?(?:the)?review(?:text)?|texttext|fulltext"
        "|textedel?avis|textodela(?:resena|opinion)|rezensionstext",
        f"{_REVIEW}(?:list)?|(?:customer|guest)?feedback|"
        + _any("""
            bewertung(?:stext)? rezension kommentar avis commentaire texte resena comentarios?
            texto recensione commento testo avaliacao tekst recensie beoordeling ulasan komentar
            yorum opinia отзыв текст 评论 評論 评论内容 口コミ レビュー 리뷰
        """),
        "content|body|caption|snippet|message|description|opinion|originaltext(?:text)?",
    ],
    "liked": ["(?:review(?:textparts)?)?(?:liked(?:text)?|pros|positive(?:review|text)|textliked)"],
    "disliked": [
        "(?:review(?:textparts)?)?(?:disliked(?:text)?|cons|negative(?:review|text)|textdisliked)"
    ],
    "review_id": [f"{_REVIEW}+(?:id|key|uuid)|id(?:of)?{_REVIEW}", "id|uuid"],
    "venue_id": [
        f"(?:{PARENT}.*)?(?:google)?placeid",
        f"(?!{_CHAIN}id$){_VENUE}(?:id|key|code|number|no)|id{_VENUE}",
        f"(?:{PARENT})?(?:googleid|gmapid|fsqid|dataid|cid|fid|offeringid|idta)|{_CHAIN}id",
    ],
    "venue_name": [
        f"(?!{PARENT}{_NAME}$){_VENUE}{_NAME}|(?:name|nom|nombre|nome|nama)(?:of|d[eu]l?)?{_VENUE}",
        f"{PARENT}(?:displayname(?:text)?|title)",
        f"{PARENT}(?:name|key)?",
        f"(?:{PARENT})?{_PLACE}",
    ],
    "address": [f"(?:{_VENUE})?{_ADDRESS}"],
    "category": [
        f"(?:{_VENUE})?(?:main|primary|categoriesprimary)?(?:category|kategorie|categorie|categoria)"
        f"{_NAME}?",
        f"(?:{_VENUE})?(?:primarytype|cuisines?|categories{_NAME}?)|{_VENUE}types?",
        "types?",
    ],
    "user_id": [
        f"{_USER}(?:id|key|uid)|id{_USER}",
        f"{_USER}{_LINK}|{_LINK}{_USER}",
        f"{_USER}(?:{_NAME}|nickname)?|name(?:of)?{_USER}|nickname",
    ],
    "stars": [
        f"(?:{_REVIEW}|{_USER})(?:{_STARS}|score)(?:ratingvalue)?|{_STARS}(?:of)?{_REVIEW}",
        f"{_STARS}(?:published|x|y)?|ratings?overall|overall(?:rating)?",
        _any("""
            score rate sterne bewertung note etoiles estrellas puntuacion calificacion valutazione
            valoracion sterren stelle nota bintang оценка 评分
        """),
    ],
    "date": [
        f"{_REVIEW}(?:{_MADE})?(?:at|on)?{_WHEN}?(?:utc|iso)?(?<!review)(?<!reviews)(?<!comment)"
        f"(?<!comments)(?<!tip)(?<!tips)|{_WHEN}(?:of)?{_REVIEW}",
        f"(?:dates)?{_MADE}(?:at|on)?{_WHEN}?(?:utc|iso)?|{_WHEN}{_MADE}|isodate|datedel?avis",
        f"{_WHEN}(?:utc|iso)?|when|at|datum|fecha|tanggal|tarih|дата|日期",
        "relative(?:publish)?(?:date|time)(?:description)?|update(?:d|dat|time)",
    ],
    "annotator": ["(?:annotator|worker|rater|judge|voter|participant)(?:id)?"],
    "pair": ["(?:pair|comparison)(?:id)?"],
    "choice": ["winner|chosen|preferred|vote"],
    "system": ["(?:system|model|scheme)(?:name|id)?", "generator"],
    "prompt_id": ["(?:question|input|example|doc(?:ument)?)id", "(?:seg(?:ment)?|article)id"],
    "prompt": ["prompttext|context|question|instruction"],
    "output": [
        "answer|response|completion|summary|translation",
        "generation|hypothesis|prediction",
    ],
    **{f"system_{side}": [f"(?:model|scheme){side}"] for side in "ab"},
    **{f"text_{side}": [f"(?:output|answer|response|summary){side}"] for side in "ab"},
    "item": ["(?:menu)?(?:item|dish)(?:name)?"],
    "mean_stars": ["(?:mean|average|avg)(?:stars|rating)"],
    "email": ["(?:owners?|managers?|contact|venue)?e?mails?(?:address(?:es)?|adresse)?|courriel"],
    # The rest mean something only by their shape, which `review_mapping` looks at.
    "label": ["title", "(?:display)?name|nom|nombre|nome|nama"],
    "kind": ["(?:row|record|entry|author|message)?(?:type|kind|role)|is(?:owner|reply|response)"],
    "hint": [
        f"(?!{_USER}|.*(?:owner|reply|response|photo|image|count|review(?!ed)))"
        f".*(?:{_PLACE}|location|standort|locatie|(?<!web)site|name|address|query|product|app$).*"
    ],
}
_OWN_NAMES = frozenset(field.replace("_", "") for field in _NAMES if field not in CLUES)
_OWNER = "owner repl(?:y|ie) management inhaber proprieta balasan 回复 返信 답글"
# Words anywhere in a name. They only speak for or against what a column's cells suggest.
_TOPICS = {
    "text": r"review(?!er) \btips?\b comment feedback rezension bewertung 评论 点评",
    "title": "title titel titre titul titol headline heading summary subject judul 标题",
    "owner": _OWNER,
    "reply": f"{_OWNER} respons answer antwo reponse respuesta r[ie]sposta ответ",
    "user": f"{_PERSON} nick writer poster client kunde pengguna пользовател 用户 昵称 作者 者$"
    r" ユーザ 작성자 닉네임 会员 \b(?:uid|cust?)\b utente gebruiker ytkownik klient kullan nguoi",
    "trait": "locat country city from type gender guide badge avatar status verified mail",
    "stars": r"rating \brate star(?!t) score stern punt valor nilai puan ocen"
    " оценк рейтинг 分 星 評価 评价$ 점",
    "date": r"date time \b(?:at|on|ts|dt|data)$ epoch datum fecha waktu 时间 日 날짜 дата",
    "upkeep": "scrap crawl retriev fetch export collect updat edit modif birth join since ^last 采",
    "count": r"count(?!r) \bnum \bn\b total(?!.?(?:sco|rat)) like helpful useful funny cool vote."
    " thumb photo image ^(?!star|rat).*level price nights guests size length version page contrib"
    r" phone \Bvote itude \b(?:age|hours?|lat|lng|lon)\b (?<![分星点])数",
    "id": r"\bid\b",
    "class": r"(?<!rating.)label class target sentim polari emotion aspect ^y$ ke?las etiquet 情感",
    "around": f"^{PARENT} " + r"\b(?:place|hotel|business|restaurant).(?:info|desc|rating|stars)",
    "listing": "phone telef tele?p 电话 電話 website hours price.?(?:range|level) ^reviews$ ^lat"
    f" {_ADDRESS} адрес 地址 住所 주소"
    " ^(?:total|number.of|num|n).(?:reviews|ratings) (?:review|rating)s?.(?:count|total|number)",
    "no venue": "lang source origin platform type status gender split topic date month year time"
    f" country device version owner reply response {_PERSON} review rating stars {PARENT}",
}

_WRAPPERS = frozenset(["properties", "node", "edges", "fields", "attributes", "source", "data"])
_OUTER_WRAPPERS = _WRAPPERS | {
    "result",
    "results",
    "response",
    "items",
    "tasks",
    "searchparameters",
    "searchinformation",
}
_NOT_WORD = re.compile(r"[\W_]+")


def unaccented(text: str) -> str:
    folded = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", folded))


@lru_cache(maxsize=2**14)
def mentions(column: str, *topics: str) -> bool:
    words = _NOT_WORD.sub(" ", unaccented(re.sub("(?<=[a-z])(?=[A-Z])", " ", column[:200])))
    return any(re.search(_any(_TOPICS[topic]), words.strip()) for topic in topics)


@lru_cache(maxsize=2**14)
def plain(column: str) -> str:
    """A name without case, accents, punctuation, or the wrappers of nested records."""
    *path, last = (_NOT_WORD.sub("", part) for part in re.split("[./]", unaccented(column[:200])))
    wrappers = _OUTER_WRAPPERS if path[:1] == [PARENT] else _WRAPPERS
    return "".join(part for part in path if part not in wrappers and part != "0") + last


def spelled_as(column: str) -> str:
    """The field whose very name this is, if it is one's."""
    return re.sub(r"[\s_-]+", "_", column.lower())


@lru_cache(maxsize=2**16)
def rank_as(field: str, column: str) -> int | None:
    """0 for the field's own name, more for a less sure one, and None for any other."""
    name = plain(column)
    if name == plain(field) and field not in CLUES:
        return 0
    patterns = () if name in _OWN_NAMES else _NAMES.get(field, ())
    return next((rank for rank, one in enumerate(patterns, 1) if re.fullmatch(one, name)), None)


@dataclass(frozen=True)
class ExpectedFields:
    """The fields that a caller looks for."""

    required: Sequence[str]
    optional: Sequence[str]
    options: ReadOptions
    clues: Sequence[str] = ()  # looked at, but not for the user to choose

    def __post_init__(self) -> None:
        if unknown := self.options.columns.keys() - {*self.required, *self.optional}:
            known = ", ".join([*self.required, *self.optional])
            raise InputError(f"There is no field '{min(unknown)}'. The fields are {known}.")

    def is_plain_header(self, cells: Sequence[str]) -> bool:
        """Whether these are all the fields' own names, so that no header could fit better."""
        names = set(map(plain, cells))
        return len(names) > 1 and {*map(plain, self.required)} <= names <= _OWN_NAMES

    def ranks(self, column: str) -> dict[str, int]:
        """The fields that this column may hold. The user's choice ranks -1."""
        fields = *self.required, *self.optional, *self.clues
        found = {field: rank for field in fields if (rank := rank_as(field, column)) is not None}
        for field, choice in {**self.options.earlier_columns, **self.options.columns}.items():
            if choice and plain(column) in map(plain, [choice, *choice.split(JOIN)]):
                found[field] = -1
        return found
