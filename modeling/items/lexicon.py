"""English words that play a known part in the names of dishes and places."""

from modeling.items.names import keys_of
from modeling.text.words import ENGLISH_STOP_WORDS


def _keys(words: str) -> frozenset[str]:
    return frozenset(keys_of(words))


# What follows one of these describes the dish, as in "gnocchi with pesto".
PREPOSITIONS = _keys("with w in on over con al alla alle allo ai au aux avec mit")
# A name is the same with or without these.
JOINERS = PREPOSITIONS | _keys("and n the of a la le el de di du del da e y et und")

# "She'll" and "we'd" would otherwise hide "shell" and "wed".
FUNCTION_WORDS = _keys(" ".join(ENGLISH_STOP_WORDS - {"she'll"})) | _keys("it's that's")

# Diners leave these out, and they name nothing on their own.
DESCRIPTIONS = _keys("""
aged assorted authentic baby baked big black blackened blanched blue boiled boneless braised breaded
broiled brown candied caramelized char charbroiled charred chef chilled choice chopped classic cold
cooked creamed creamy crispy crumbled crunchy crusted cured daily day deep deluxe delight double
dried dry extra famous fancy favorite fed flame free fresh fried frozen full giant glazed gluten
golden gourmet grand grass great green grilled ground half hand homemade hot house housemade iced
imperial jumbo kid large light little local made marinated mashed medium melted mild mini mix mixed
natural new old one organic original oven pan pickled plain poached pound premium prime pulled raw
real red regular roast roasted royal salted sauteed savory seared seasonal seasoned shaved shredded
side signature simple sizzling sliced slow small smoked soft sour special spiced spicy steamed stir
stuffed style super supreme sweet tender thick thin three toasted traditional triple two ultimate
warm wet white whole wild yellow best good top
""")

# How a dish is served. "Falafel" is short for "falafel platter".
SERVINGS = _keys("""
appetizer assortment basket bowl box breakfast brunch combination combo cup dessert dinner dish
drink entree lunch meal order party pc piece plate platter sampler set slice starter tray
""")

# These make a version of a dish, not another dish.
VERSIONS = SERVINGS | _keys("child free gluten half kid mini side vegan vegetarian")
# A reviewer who orders from the children's menu says so.
FOR_CHILDREN = _keys("child children kid")
CUTS = _keys("breast filet loin")

# Said of so many things that, alone, they do not pick out the one name that has them.
STAPLES = _keys("""
bean beef beer bread butter cake cheese chicken chili chocolate cocktail cream dressing egg fish
food fruit garlic ginger gravy herb honey ice juice lemon lime maki meat milk mushroom nigiri noodle
nut oil onion pasta pepper pizza pork potato rice roll sake salad salt sandwich sashimi sauce
seafood seed soda soup spice steak sugar sushi tea tomato vegan vegetable vegetarian vinegar water
wheat wine
""")

DISHES = _keys("""
bagel baklava benedict biryani biscuit bisque bolognese bratwurst brisket brownie brulee bruschetta
bun burger burrata burrito caesar calamari calzone cannoli cappuccino carbonara carnitas carpaccio
ceviche chai cheeseburger cheesecake chowder cobbler coleslaw cookie cornbread crepe croissant
croquette cupcake curry dal donut dosa dumpling empanada enchilada fajita falafel fettuccine filet
flan flatbread focaccia fries fritter gelato gnocchi granola gratin grits guacamole gumbo gyoza gyro
hamburger hummus katsu kebab korma lasagna lassi latte lemonade linguine margarita martini meatball
meatloaf milkshake mimosa mojito mousse muffin naan nachos oatmeal omelet paella pancake panini
pappardelle penne pho pie porridge pretzel pudding quesadilla quiche ramen ravioli ribeye rigatoni
risotto roti samosa sangria satay scone shawarma slider smoothie sorbet souffle spaghetti stew
sundae taco tamale tart tartare tempura tiramisu torta tortellini udon vindaloo waffle wing wonton
""")

_INGREDIENTS = _keys("""
aioli albacore ale alfredo almond aloo anchovy apple apricot artichoke arugula asada asparagus
avocado bacon baguette banana basil basmati bass bbq beet berry blueberry boar brie broccoli broth
cabbage caramel carrot cashew catfish cauliflower celery cheddar cherry chickpea chip chive chop
chorizo chutney cider cilantro cinnamon clam coconut cod coffee corn creme crab cranberry cucumber
custard dip dog dough duck eel eggplant espresso fennel feta fig fillet fudge goat gorgonzola grape
halibut ham hamachi hash jalapeno jam kale kimchi lager lamb leek lentil lettuce liver lobster mac
mackerel mango maple marinara masala mint miso mocha mozzarella mussel mustard mutton octopus okra
olive orange oxtail oyster pancetta paneer papaya parmesan pastrami pastry pate pea peach peanut
pear pecan pepperoni pesto pickle pineapple pistachio pita polenta prawn prosciutto pumpkin quail
quinoa rabbit radish ragu raisin raspberry rib ricotta salami salmon salsa sardine sausage scallion
scallop seaweed sesame shake shrimp sirloin skewer slaw snapper soba spinach sprout squash squid
strawberry sub swordfish tandoori tenderloin teriyaki tikka toast tofu tortilla trout truffle tuna
turkey unagi uni vanilla veal venison vinaigrette walnut watermelon wrap yam yellowtail yogurt
zucchini
""")

FOODS = STAPLES | DISHES | _INGREDIENTS

CONDIMENTS = _keys("aioli broth butter crust dressing gravy oil salt sauce sugar vinaigrette water")

_PAIRS = """
mac cheese; fish chips; chicken waffles; shrimp grits; biscuits gravy; rice beans; surf turf;
spaghetti meatballs; chips salsa; chips guacamole; bangers mash; ham cheese; egg cheese;
steak cheese
"""
PAIRS = frozenset(tuple(keys_of(pair)) for pair in _PAIRS.split(";"))

CUISINES = _keys("""
american asian cajun chinese english french german greek indian irish italian japanese korean
mediterranean mexican southern spanish thai turkish vietnamese western
""")

# After "this", in a review of an item, each of these stands for the item.
STAND_INS = _keys("""
place spot site attraction landmark location sight venue dish item destination monument
""")

PLACES = _keys("""
abbey adventure aquarium area art bar basilica bay beach bridge building cafe castle cathedral
center centre chapel church city class club cruise district fort fountain gallery game garden gate
grill hall harbor harbour hill historic historical history hotel island kitchen lake market memorial
monastery mosque mountain mt museum national nature palace park pier restaurant river road room shop
show shrine square st state station statue street temple theater theatre tour tower town valley
village walk world zoo
""")

# Menus put these in a heading, and reviewers put them back: "the Reuben sandwich".
FORMS = _keys("""
burger burrito crepe curry omelet pasta pie pizza roll salad sandwich soup taco wrap
""")

# "Sushi place" and "the taco truck" are not dishes.
PREMISES = _keys("""
bar cafe chef house joint lover place restaurant shop spot stand truck
""")

BEFORE_A_NAME = _keys("""
the their this my our his her order ordered had got get try tried love loved liked enjoyed recommend
shared
""")
BEFORE_A_GARNISH = _keys("with w in")
AFTER_A_NAME = (
    FUNCTION_WORDS
    | JOINERS
    | SERVINGS
    | FORMS
    | _keys("came comes tasted tastes looked looks arrived seemed always really last next")
) - _keys("of")

# Two words of one set make two dishes: green curry is not red curry.
ALTERNATIVES = (
    _keys("black brown green red white yellow"),
    _keys("baked boiled braised fried grilled mashed poached roasted sauteed smoked steamed"),
)

# A word that is not on the menu stands for another of its group that is.
_SYNONYMS = """
shrimp prawn gamberi gambas camarones crevettes; kebab skewer brochette satay;
combo sampler assortment; vegetable vegetarian; chocolate choc; ice iced; roast roasted;
grilled charbroiled; eggplant aubergine melanzane; zucchini courgette; chickpea garbanzo;
salad salade insalata ensalada; soup soupe zuppa sopa; chicken pollo poulet murgh;
mussel moules cozze; clam vongole; lobster aragosta homard; crab granchio; oyster ostriche;
lamb agnello agneau; beef manzo boeuf; duck canard anatra; tuna tonno; salmon salmone saumon;
mushroom funghi; cheese fromage formaggio queso; fries frites; parmesan parmigiana parm;
yellowtail hamachi; eel unagi; porridge congee
"""
SYNONYMS = [_keys(group) for group in _SYNONYMS.split(";")]

KNOWN = FUNCTION_WORDS | DESCRIPTIONS | SERVINGS | FOODS | CUISINES | PLACES | AFTER_A_NAME
