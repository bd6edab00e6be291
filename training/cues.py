"""Families of words, written by a model, that let a rare word borrow from its common relatives.

They carry no weights: fitting decides what each family is worth. A final * matches any ending.
"""

from functools import cache

_FAMILIES = {
    "illness": """poison* sick sickness vomit* puke* puking diarrh* nause* stomachache* cramp*
        hospital* ambulance allerg* anaphyla* infect* rash* ill illness threw indigestion fungus""",
    "pests": """roach* cockroach* rat rats mouse mice rodent* bug bugs bedbug* fly flies maggot*
        worm* insect* ant ants mosquito* flea* spider* larva* caterpillar* termite* infest* lice""",
    "foreign object": """hair hairs pubic plastic metal shard* staple stone stones fingernail*
        bandaid wire thread chipped lipstick found floating crawling""",
    "spoiled": """mold* mould* rotten rancid spoil* expired stale raw uncooked undercooked curdled
        smelly stink* stank stench reek* foul odor odour sewage sewer urine wilted inedible""",
    "dirt": """dirty filth* unclean* unsanitary unhygien* hygien* sanitary gross grimy sticky
        stain* dusty gloves sneez* cough* nasty disgust* garbage trash feces poop violation*""",
    "danger": """unsafe danger* hazard* injur* bleed* bled blood* burned scar scars slipped tripped
        fell hurt* pain painful choke* choking electrocut* sparks unlocked collapsed wound*
        exposed slippery broke smoke alarm emergency""",
    "crime": """stole* steal* theft thief thieves robbed robbery police cops assault* punch* fight
        arrest* illegal* lawsuit sue sued lawyer court threat* harass* grop* drugged towed bbb""",
    "prejudice": """racis* sexis* homophob* discriminat* bigot* slur* prejudic* profil* creepy
        inappropriate* wheelchair disabled handicap*""",
    "cheating": """scam* fraud* cheat* lied lie lies lying liar* dishonest* mislead* misled decept*
        deceiv* fake shady ripped ripoff overcharg* unethical crook* false bait conned fooled""",
    "billing": """charged charge charges charging bill billed billing refund* receipt fee fees
        surcharge gratuity deposit coupon* voucher groupon debit credit paid invoice honor""",
    "rudeness": """rude* yell* scream* shout* insult* curs* swore swear* attitude arrogan* snob*
        condescend* disrespect* unprofessional* hostile argu* mock* laughed humiliat* embarrass*
        scold* snapp* snarky snotty bitch* jerk* asshole* unfriendly impolite misbehav* rolled""",
    "refusal": """refus* denied deny kicked ignor* banned wouldn't wouldnt declined forced
        insisted accus* blamed demanded unhelpful apolog* hung bother bothered""",
    "mistake": """forgot* forget* wrong missing missed mistake* messed screwed botch*
        incorrect* instead lost ruin* damag* cancel* misdiagnos* mixed failed undelivered""",
    "delay": """waited waiting wait slow* forever late delay* minutes mins min hour hours hr hrs
        took understaffed""",
    "staff": """manager* management owner* waiter* waitress* server* bartender* hostess cashier*
        employee* bouncer* receptionist barista* driver doctor dentist mechanic stylist guy lady
        woman worker* supervisor security""",
    "narration": """told said asked called replied claimed complained informed gave brought
        ordered requested received delivered arrived showed walked left returned sent saw""",
    "date": """today yesterday tonight ago once twice monday tuesday wednesday thursday friday
        saturday sunday morning""",
    "condemnation": """worst horribl* horrend* horrid terribl* awful* pathetic atrocious appall*
        unacceptable disgrace* abysmal dreadful nightmare disaster* ridiculous* outrag* shame*
        sucks sucked shit* crap* yuck* useless incompeten*""",
    "warning": "never avoid beware warning warned boycott waste wasted",
    "let down": """disappoint* mediocre bland meh overrated tasteless flavorless underwhelm* poor*
        bad subpar lacking lacked unimpress* unfortunately sadly worse average""",
    "bad cooking": """soggy greasy oily dry burnt overcooked salty watery watered cold lukewarm
        rubbery chewy mushy tough frozen microwav* canned reheated bitter sour hard""",
    "price": "overpriced expensive pricey pricy costly tiny skimp* stingy smaller shrunk raised",
    "facilities": """bathroom* restroom* toilet* washroom* wifi broken leak* loud noisy freezing
        heater conditioning ac website phone outlet* elevator parking machine ventilation""",
    "decline": """downhill declin* deteriorat* anymore longer used changed discontinued stopped
        removed lately recently slipping miss""",
    "closure": """closed closing shut shutting bankrupt* demolish* evict* vacant boarded rip
        gone""",
    "news": """moved moving relocat* reopen* renovat* remodel* ownership sold expand* replaced
        renamed announc* retired hired fired quit opened opening construction new now""",
    "occasion": """wedding propos* engage* anniversary birthday graduat* funeral celebrit* filmed
        filming spotted famous charity donat* fundrais* award* won rescued saved surprised""",
    "comparison": """than compar* prefer* rather versus vs unlike beats superior inferior better
        cheaper""",
    "elsewhere": """elsewhere else competitor* competition switch* across nearby door street
        somewhere alternative* stick other another""",
    "chain": """starbucks mcdonald* dunkin* chipotle subway domino* kfc wendy* panera costco
        walmart safeway ihop denny* applebee* peet* qdoba trader target""",
    "praise": """amazing awesome great excellent delicious fantastic wonderful love loved best
        perfect* yum* tasty friendly favorite favourite superb lovely nice good recommend*""",
    "negation": """no not nothing none nobody without didn't didnt don't dont doesn't doesnt wasn't
        wasnt weren't isn't isnt won't wont can't cant couldn't couldnt cannot barely hardly""",
    "wish": "please wish should needs need fix hope suggest* improve* why",
}
FAMILIES = {name: entries.split() for name, entries in _FAMILIES.items()}
_EXACT = [frozenset(entries) for entries in FAMILIES.values()]
_STEMS = [tuple(entry[:-1] for entry in entries if entry[-1] == "*") for entries in _EXACT]


@cache
def families_of(word: str) -> list[bool]:
    pairs = zip(_EXACT, _STEMS, strict=True)
    return [word in exact or word.startswith(stems) for exact, stems in pairs]
