"""English words that play a known part in the names of dishes and places."""

from modeling.items.names import keys_of
from modeling.words import ENGLISH_STOP_WORDS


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
aged assorted authentic baby baked big black blackened blanched blue boiled boneless braised
breaded broiled brown candied caramelized char charbroiled charred chef chilled choice chopped
classic cold cooked creamed creamy crispy crumbled crunchy crusted cured daily day deep deluxe
delight double dried dry extra famous fancy favorite fed flame free fresh fried frozen full giant
glazed gluten golden gourmet grand grass great green grilled ground half hand homemade hot house
housemade iced imperial jumbo kid large light little local made marinated mashed medium melted mild
mini mix mixed natural new old one organic original oven pan pickled plain poached pound premium
prime pulled raw real red regular roast roasted royal salted sauteed savory seared seasonal
seasoned shaved shredded side signature simple sizzling sliced slow small smoked soft sour special
spiced spicy steamed stir stuffed style super supreme sweet tender thick thin three toasted
traditional triple two ultimate warm wet white whole wild yellow best good top
""")

# How a dish is served. "Falafel" is short for "falafel platter".
SERVINGS = _keys("""
appetizer assortment basket bowl box breakfast brunch combination combo cup dessert dinner dish
drink entree lunch meal order party pc piece plate platter sampler set slice starter tray
""")

# Said of so many things that, alone, they do not pick out the one name that has them.
STAPLES = _keys("""
bean beef beer bread butter cake cheese chicken chili chocolate cream dressing egg fish food fruit
garlic ginger gravy herb honey ice juice lemon lime meat milk mushroom noodle nut oil onion pasta
pepper pizza pork potato rice roll salad salt sandwich sauce seafood seed soda soup spice steak
sugar sushi tea tomato vegetable vegetarian vegan vinegar water wine wheat
""")

FOODS = STAPLES | _keys("""
aioli albacore ale alfredo almond aloo anchovy apple apricot artichoke arugula asada asparagus
avocado bacon bagel baguette baklava banana basil bass bbq beet benedict berry biryani biscuit
bisque blueberry bolognese bratwurst brie brisket broccoli broth brownie brulee bruschetta bun
burger burrata burrito cabbage caesar calamari calzone cannoli cappuccino caramel carbonara
carnitas carpaccio carrot cashew catfish cauliflower ceviche chai cheddar cheeseburger cheesecake
cherry chickpea chip chop chorizo chowder chutney cider cinnamon clam cobbler cocktail coconut cod
coffee coleslaw cookie corn cornbread crab cranberry crepe croissant croquette cucumber cupcake
curry custard dal dip dog donut dosa duck dumpling eel eggplant empanada enchilada espresso fajita
falafel fennel feta fettuccine fig filet fillet flan flatbread focaccia fries fritter fudge gelato
gnocchi goat gorgonzola granola grape gratin grits guacamole gumbo gyoza gyro halibut ham hamachi
hamburger hash hummus jalapeno jam kale katsu kebab kimchi korma lager lamb lasagna lassi latte
leek lemonade lentil lettuce linguine liver lobster mac mackerel maki mango maple margarita
marinara martini masala meatball meatloaf milkshake mimosa mint miso mocha mojito mousse mozzarella
muffin mussel mustard mutton naan nachos nigiri oatmeal octopus okra olive omelet orange oxtail
oyster paella pancake pancetta paneer panini papaya pappardelle parmesan pastrami pastry pate pea
peach peanut pear pecan penne pepperoni pesto pho pickle pie pineapple pistachio pita polenta
prawn pretzel prosciutto pudding pumpkin quail quesadilla quiche quinoa rabbit radish ragu ramen
raspberry ravioli rib ribeye ricotta rigatoni risotto roti sake salami salmon salsa samosa sangria
sardine sashimi satay sausage scallop scone sesame shake shawarma shrimp sirloin skewer slaw slider
smoothie snapper soba sorbet souffle spaghetti spinach sprout squash squid stew strawberry sub
sundae swordfish taco tamale tandoori tart tartare tempura tenderloin teriyaki tikka tiramisu toast
tofu torta tortellini tortilla trout truffle tuna turkey udon unagi uni vanilla veal venison
vinaigrette vindaloo waffle walnut watermelon wing wonton wrap yam yellowtail yogurt zucchini
""")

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
grill hall harbor harbour hill historic historical history hotel island kitchen lake market
memorial monastery mosque mountain mt museum national nature palace park pier restaurant river road
room shop show shrine square st state station statue street temple theater theatre tour tower town
valley village walk world zoo
""")
