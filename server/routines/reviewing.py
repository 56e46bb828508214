"""Routines that look the store over."""

from server.routines.routine import Argument, Need, Routine, Step

MORNING_BRIEFING = Routine(
    name="morning_briefing",
    title="Morning briefing",
    description="What sold since yesterday, what is stuck, and what needs a decision today.",
    arguments=[
        Argument("since", "Where to begin, such as Friday. By default, the start of yesterday."),
        Argument("store", "One store view. By default, all of them."),
    ],
    opening="Give me my morning briefing, from the start of yesterday unless my details say otherwise. "
    "Only look: change nothing.",
    steps=[
        Step(
            "Begin with {store_briefing}, which has yesterday against the usual. For a longer period, add "
            "{sales_summary} with `compare_to`."
        ),
        Step(
            "If no report gave you the period's figures, get its orders with {search_orders} "
            "(`created_from`), and those of the same days and hours a week earlier. Read every page before "
            "you add anything up, or tell me that the figure is partial. Leave cancelled orders out, and "
            "keep currencies apart.",
            Need.ESSENTIAL,
        ),
        Step(
            "Find what is stuck, whatever its date, with {search_orders} by `state`, oldest first: "
            "payment_review and holded, pending_payment for over a day, and new or processing for over two "
            "working days."
        ),
        Step("Get the period's refunds with {search_credit_memos}, and point out any unusual one."),
        Step("See what has run out or is about to with {search_low_stock}."),
        Step(
            "Use {search_cart_price_rules} (`status` live, then scheduled) to find the promotions that end "
            "or begin in the next three days."
        ),
        Step(
            "Use {search_changes} to find what waits for a person (`status` awaiting_approval, then "
            "outcome_unknown), and what was changed in the period."
        ),
    ],
    closing="Keep it to one screen. Begin with what needs me today, most urgent first, each with its order "
    "number or SKU and what you would do. Then give orders, revenue and average order beside last week's. "
    "Leave out what is in order, but tell me if there was something that you could not check.",
)

WEEKLY_STOCK_REVIEW = Routine(
    name="weekly_stock_review",
    title="Weekly stock review",
    description="What has run out or soon will, what is oversold, and a list to reorder from.",
    arguments=[
        Argument("threshold", "The quantity at or below which stock counts as low. By default, 5."),
        Argument("source", "One warehouse or other source. By default, all of them."),
    ],
    opening="Go through my stock with me, so that I can place this week's orders with my suppliers.",
    steps=[
        Step(
            "List what is low with {search_low_stock}, using my `threshold` and `source` if I gave them. "
            "Read every page.",
            Need.ESSENTIAL,
        ),
        Step(
            "Add what sells too fast for its stock, with {inventory_risk}, which has each one's daily rate."
        ),
        Step(
            "Those quantities include what open orders have already claimed. For the 15 lowest, get what can "
            "still be sold with {get_stock}. Note which are oversold, which take backorders, and which "
            "another source could cover."
        ),
        Step(
            "If a product is on hand but cannot be sold, find out why with {explain_product_visibility}: it "
            "may need a correction rather than a delivery."
        ),
        Step(
            "Before you suggest a large order, check with {search_cart_price_rules} whether a promotion is "
            "live or scheduled that would make a low product sell faster."
        ),
        Step(
            "Once I have seen the list, I may give you corrections. Make them with {update_stock}: "
            "`adjust_by` for a delivery or a loss, and `quantity` only for a count of the shelf. Goods that "
            "are merely on order are not stock."
        ),
    ],
    closing="Give me one table of SKU, name, source, on hand and salable, in three groups: oversold, sold "
    "out, running low. Do not guess how fast something sells, or a supplier's lead time: where a quantity "
    "to order depends on either, ask me.",
)
