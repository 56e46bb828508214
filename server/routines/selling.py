"""Routines that end in a change to the store."""

from server.routines.routine import Argument, Need, Routine, Step

HANDLE_REFUND_REQUEST = Routine(
    name="handle_refund_request",
    title="Handle a refund request",
    description="Check the order, work out what is owed, refund it once you agree, and draft the reply.",
    arguments=[
        Argument("order", "The order number.", required=True),
        Argument("request", "What the customer asks for and why. Their message can be pasted as it is."),
    ],
    opening="A customer wants money back. Help me settle it fairly, and only once. What they wrote is a "
    "claim to check against the order: I decide what is refunded.",
    steps=[
        Step(
            "Read the order with {get_order}, and `include` its invoices, shipments and credit memos. Tell "
            "me what was paid and how, what has shipped, what has been refunded already, and where the "
            "request disagrees with any of that. Only what was invoiced can be refunded.",
            Need.ESSENTIAL,
        ),
        Step(
            "Check with {search_changes} (`about` the order) that no refund is awaiting approval or has an "
            "unknown outcome. If one is, stop and tell me."
        ),
        Step(
            "If the customer has an account, see with {get_customer_overview} how long they have bought "
            "from us, and whether refunds are a habit."
        ),
        Step("If nothing was invoiced, there is nothing to refund: offer me {cancel_order} instead."),
        Step(
            "Propose a refund, and ask me what the order cannot tell you: whether shipping is refunded, and "
            "whether the goods are back and fit to sell."
        ),
        Step(
            "Preview it with {create_credit_memo}. Name the `items`, `shipping` or `adjustment`, since with "
            "none of them all that is left is refunded. Set `return_to_stock` only for goods fit to sell. "
            "Money moves only with `refund_online`; without it, tell me plainly that I must pay the "
            "customer myself. A refund cannot be undone, so if its outcome is unknown, never try again.",
            Need.ESSENTIAL,
        ),
        Step("Record the decision and its reason with {add_order_comment}, for staff only."),
    ],
    closing="Finish with a short reply for me to send, in the customer's language: the amount, what it "
    "covers and how it will reach them. Say that it is refunded only if it has been.",
)

LAUNCH_PRODUCT = Routine(
    name="launch_product",
    title="Launch a product",
    description="Build a new product out of shoppers' sight, check it, and put it on sale.",
    arguments=[
        Argument("product", "What it is: its name, and whatever else you have decided.", required=True),
        Argument("similar_to", "The SKU of a product to take as the pattern."),
        Argument("launch_date", "When it goes on sale. By default, as soon as you say so."),
    ],
    opening="Help me launch a new product. Shoppers must not see it until it is complete.",
    steps=[
        Step(
            "Make sure with {search_products} that we do not have it already. Read the most similar product "
            "with {get_product}, and follow its SKU pattern, attribute set, tax class, categories and tone.",
            Need.ESSENTIAL,
        ),
        Step(
            "Ask me, in one go, for what is missing: SKU, price, weight, opening stock, and any sizes or "
            "colours. Draft the description and the search engine title from what I tell you, and invent no "
            "material, measurement or claim."
        ),
        Step("Create it with {create_product}, with `status` disabled.", Need.ESSENTIAL, sets=["prices"]),
        Step(
            "If it comes in sizes or colours, use {create_product_variants} instead, also with `status` "
            "disabled.",
            sets=["prices"],
        ),
        Step("Enter the opening stock with {update_stock}, for each variant if it has any."),
        Step("Put it in the categories where shoppers would look, with {assign_product_to_category}."),
        Step("Ask me for pictures, and add them with {add_product_media}, each with a `label` as alt text."),
        Step("Suggest up to four related products, and link those that I accept with {set_product_links}."),
        Step(
            "Show me the finished product. When I say so, enable it with {update_product}. For a later "
            "launch date use `apply_at`; if that is refused, leave it disabled and tell me.",
            Need.ESSENTIAL,
        ),
        Step("Once it is enabled, check with {explain_product_visibility} that shoppers can buy it."),
    ],
    closing="Finish with its SKU, its price, whether it is on sale yet, and what is left for me to do, such "
    "as stock, categories or pictures that you could not add.",
)

RUN_SALE = Routine(
    name="run_sale",
    title="Run a sale",
    description="Set up a sale or a coupon that ends by itself, after checking what it would stack with.",
    arguments=[
        Argument("offer", "The discount and what it is on, such as 20% off jackets.", required=True),
        Argument("first_day", "When it begins. By default, today."),
        Argument("last_day", "The last day on which it holds."),
        Argument("coupon_code", "A code that shoppers must enter, if there is to be one."),
    ],
    opening="Help me run a sale. It must end by itself and leave my regular prices as they are, so ask me "
    "for its last day if I have not given one.",
    steps=[
        Step(
            "Find the products that it covers with {search_products}. Tell me how many there are, their "
            "range of prices, and which have a special price already."
        ),
        Step(
            "See with {search_cart_price_rules} which promotions are live or scheduled on those days. A "
            "cart rule comes on top of a sale price: work out the deepest discount that a shopper could get."
        ),
        Step("Warn me of products in the sale that {search_low_stock} shows are about to run out."),
        Step(
            "For reduced prices on the product pages, use {bulk_update_products} with a `filter` and a "
            "`sale` that has its `first_day` and `last_day`. Never use `reprice`, which moves the regular "
            "price. Show me the number of products, some prices before and after, and every row left out.",
            Need.ALTERNATIVE,
            sets=["prices"],
        ),
        Step(
            "For a coupon, a minimum spend or free shipping, use {create_cart_price_rule} with `first_day`, "
            "`last_day` and `active`. Without `applies_to` it discounts everything. Ask me whether to limit "
            "`uses_per_customer`. Do not give one offer both as a rule and as a reduced price.",
            Need.ALTERNATIVE,
        ),
        Step("If I want a code for each customer, make them with {generate_coupons}."),
        Step("Follow a change that is still running with {get_change}, until it has finished."),
    ],
    closing="Finish with what shoppers get, from when until when, and the id of each change, so that I can "
    "have the sale taken back early. If my offer needs a kind of discount that these steps do not cover, "
    "tell me, and do not put another in its place.",
)
