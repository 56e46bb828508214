"""What the shop sells, as tables. All of it is invented."""

# path, German name
CATEGORIES = (
    ("Clothing", "Bekleidung"),
    ("Clothing/Tops", "Oberteile"),
    ("Clothing/Tops/Jackets", "Jacken"),
    ("Clothing/Tops/Shirts", "Hemden"),
    ("Clothing/Trousers", "Hosen"),
    ("Clothing/Accessories", "Accessoires"),
    ("Gear", "Ausrüstung"),
    ("Gear/Packs", "Rucksäcke"),
    ("Gear/Camp", "Lager"),
    ("Gear/Camp/Shelter", "Zelte"),
    ("Gear/Camp/Kitchen", "Küche"),
    ("Gear/Tools", "Werkzeug"),
    ("Gear/Accessories", "Zubehör"),
    ("Guides & Courses", "Führer & Kurse"),
    ("Winter Sale", "Winterschlussverkauf"),
)
INACTIVE_CATEGORY = "Winter Sale"

# SKU, name, German name, price, weight, category, materials
SIMPLE = (
    ("PK-100", "Ridgeway Daypack", "Ridgeway Tagesrucksack", "64", "1.4", "Gear/Packs", "Nylon"),
    (
        "PK-110",
        "Longstride Trekking Pack",
        "Longstride Trekkingrucksack",
        "189",
        "3.6",
        "Gear/Packs",
        "Nylon",
    ),
    ("PK-120", "Ferry Duffel", "Ferry Reisetasche", "79.5", "2.1", "Gear/Packs", "Cotton Nylon"),
    ("PK-130", "Otter Dry Bag", "Otter Packsack", "22", "0.4", "Gear/Packs", "Nylon"),
    ("PK-140", "Wren Hip Pack", "Wren Hüfttasche", "29", "0.5", "Gear/Packs", "Nylon"),
    ("SH-200", "Hollow Two Tent", "Hollow Zweipersonenzelt", "279", "4.8", "Gear/Camp/Shelter", "Nylon"),
    ("SH-210", "Canopy Tarp", "Canopy Plane", "69", "1.2", "Gear/Camp/Shelter", "Nylon"),
    (
        "SH-220",
        "Dormouse Sleeping Bag",
        "Dormouse Schlafsack",
        "159",
        "2.7",
        "Gear/Camp/Shelter",
        "Nylon Wool",
    ),
    ("SH-230", "Mossbed Sleeping Pad", "Mossbed Isomatte", "54.95", "1.1", "Gear/Camp/Shelter", "Nylon"),
    ("SH-240", "Tent Stakes, Set of 8", "Heringe, 8 Stück", "14", "0.3", "Gear/Camp/Shelter", "Titanium"),
    ("KT-300", "Ember Stove", "Ember Kocher", "48", "0.6", "Gear/Camp/Kitchen", "Steel"),
    ("KT-310", "Ember Stove XL", "Ember Kocher XL", "72", "1", "Gear/Camp/Kitchen", "Steel"),
    ("KT-320", "Nesting Pot", "Stapeltopf", "34", "0.5", "Gear/Camp/Kitchen", "Titanium"),
    ("KT-330", "Enamel Mug", "Emaillebecher", "12.5", "0.3", "Gear/Camp/Kitchen", "Steel"),
    ("KT-340", "Long Spoon", "Langer Löffel", "8.99", "0.1", "Gear/Camp/Kitchen", "Titanium"),
    ("KT-350", "Brook Water Filter", "Brook Wasserfilter", "39", "0.3", "Gear/Camp/Kitchen", "Nylon"),
    ("KT-360", "Spring Bottle", "Spring Trinkflasche", "19.99", "0.5", "Gear/Camp/Kitchen", "Steel"),
    ("TL-400", "Glowworm Headlamp", "Glowworm Stirnlampe", "36", "0.2", "Gear/Tools", "Nylon"),
    ("TL-410", "Baseplate Compass", "Kartenkompass", "24", "0.1", "Gear/Tools", "Steel"),
    ("TL-420", "Heron Trekking Poles", "Heron Wanderstöcke", "84", "1.1", "Gear/Tools", "Titanium"),
    ("TL-430", "Folding Saw", "Klappsäge", "27", "0.6", "Gear/Tools", "Steel"),
    ("TL-440", "Storm Lantern", "Sturmlaterne", "42", "1.3", "Gear/Tools", "Steel"),
    ("TL-450", "Brass Whistle", "Messingpfeife", "6", "0.1", "Gear/Tools", "Steel"),
    ("AC-500", "Merino Beanie", "Merinomütze", "26", "0.2", "Clothing/Accessories", "Wool"),
    ("AC-510", "Trail Socks", "Wandersocken", "16", "0.2", "Clothing/Accessories", "Wool Nylon"),
    ("AC-520", "Felted Mittens", "Filzfäustlinge", "32", "0.3", "Clothing/Accessories", "Wool"),
    # SKUs that break a client which encodes or signs a path wrongly.
    ("A/B 1", "Two-Way Strap", "Zweiwegegurt", "9", "0.1", "Gear/Accessories", "Nylon"),
    ("A+B", "Patch and Glue Kit", "Flickzeug", "7.5", "0.1", "Gear/Accessories", "Nylon"),
    ("Ä%20é", "Café Filter Cone", "Kaffeefilter", "11", "0.1", "Gear/Accessories", "Steel"),
)
DISABLED = "TL-450"
SOLD_OUT = "TL-440"
NEARLY_SOLD_OUT = "SH-200"
US_ONLY = "TL-430"

# SKU, name, German name, price, category, materials, colours; each colour comes in every size
CONFIGURABLE = (
    (
        "JK-10",
        "Squall Rain Jacket",
        "Squall Regenjacke",
        "139",
        "Clothing/Tops/Jackets",
        "Nylon",
        "Black Moss Rust",
    ),
    ("JK-20", "Hearth Wool Jacket", "Hearth Wolljacke", "169", "Clothing/Tops/Jackets", "Wool", "Navy Sand"),
    ("ST-10", "Meadow Tee", "Meadow T-Shirt", "28", "Clothing/Tops/Shirts", "Cotton", "Black Moss Sand"),
    (
        "ST-20",
        "Timber Flannel",
        "Timber Flanellhemd",
        "58",
        "Clothing/Tops/Shirts",
        "Cotton Wool",
        "Rust Navy",
    ),
    ("ST-30", "Merino Base Layer", "Merino Unterhemd", "74", "Clothing/Tops/Shirts", "Wool", "Black Navy"),
    ("TR-10", "Scree Trousers", "Scree Wanderhose", "89", "Clothing/Trousers", "Nylon", "Black Moss Sand"),
    ("TR-20", "Creek Shorts", "Creek Shorts", "44", "Clothing/Trousers", "Cotton Nylon", "Moss Navy Sand"),
)
SIZES = ("S", "M", "L", "XL")

# SKU, type, name, German name, price
INTANGIBLE = (
    ("CR-600", "virtual", "Map and Compass Course", "Kurs: Karte und Kompass", "45"),
    ("CR-610", "virtual", "Tent Repair Service", "Zeltreparatur", "30"),
    ("GD-700", "downloadable", "Lakeshore Trails Guide", "Wanderführer Seeufer", "9.99"),
    ("GD-710", "downloadable", "One-Pot Camp Recipes", "Eintopfrezepte fürs Lager", "5"),
)
