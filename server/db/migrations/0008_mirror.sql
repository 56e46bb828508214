-- A copy of what reports need from the store. It holds no name or address, and can be rebuilt at any time.
-- Amounts are in the order's base currency. The tables have no foreign keys: one writer replaces an order whole.

CREATE TABLE mirror_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    source text NOT NULL,  -- the store, and the key that hashes its buyers
    followed_to timestamptz NOT NULL,  -- the answers' as_of
    refollowed_to timestamptz NOT NULL,  -- the same for the slower pass, which finds late commits
    sweep_at timestamptz,  -- with sweep_id, the oldest order that the present sweep has read
    sweep_id bigint,
    backfilled boolean NOT NULL DEFAULT false,  -- the first sweep has ended
    orders_read integer NOT NULL DEFAULT 0,  -- by that sweep, of orders_to_read
    orders_to_read integer,
    sweep_due timestamptz NOT NULL,
    products_due timestamptz NOT NULL,
    trouble text  -- why the last step failed
);

CREATE TABLE mirror_orders (
    id bigint PRIMARY KEY,
    created_at timestamptz NOT NULL,
    buyer bigint NOT NULL,  -- a keyed hash of the e-mail address
    digest bigint NOT NULL,  -- of the order with its lines and refunds
    view_id integer NOT NULL,
    customer_group_id integer,
    canceled boolean NOT NULL,
    guest boolean NOT NULL,
    currency text NOT NULL,
    number text NOT NULL,
    state text NOT NULL,
    status text NOT NULL,
    billing_country text,
    shipping_country text,
    coupon text,
    payment_method text,
    shipping_method text,
    quantity numeric NOT NULL,
    subtotal numeric NOT NULL,
    discount numeric NOT NULL,
    tax numeric NOT NULL,
    shipping numeric NOT NULL,
    ordered numeric NOT NULL,
    invoiced numeric NOT NULL,
    refunded numeric NOT NULL,
    revenue numeric NOT NULL,  -- this and the next two are the sums of its lines
    costed_revenue numeric NOT NULL,
    cost numeric NOT NULL
);

CREATE INDEX mirror_orders_created ON mirror_orders (created_at);
CREATE INDEX mirror_orders_buyer ON mirror_orders (buyer, created_at) WHERE NOT canceled;

-- A configurable's variant and a bundle's parts have rows too, with a quantity and no money.
CREATE TABLE mirror_lines (
    order_id bigint NOT NULL,
    created_at timestamptz NOT NULL,  -- this, the view, `canceled` and the currency are the order's
    view_id integer NOT NULL,
    product_id integer NOT NULL,
    variant_id integer NOT NULL,  -- the product itself, unless that is a configurable
    canceled boolean NOT NULL,
    is_part boolean NOT NULL,
    is_repeat boolean NOT NULL,  -- an earlier line of the order has the same product
    currency text NOT NULL,
    quantity numeric NOT NULL,
    shelf_quantity numeric NOT NULL,  -- what it takes from this product's stock
    revenue numeric NOT NULL,  -- after discounts, before tax
    discount numeric NOT NULL,
    refunded numeric NOT NULL,
    costed_revenue numeric NOT NULL,  -- the revenue again if the cost is known, or else 0
    cost numeric NOT NULL
);

CREATE INDEX mirror_lines_order ON mirror_lines (order_id);
CREATE INDEX mirror_lines_created ON mirror_lines (created_at);

-- Credit memos, without the cancelled ones.
CREATE TABLE mirror_refunds (
    order_id bigint NOT NULL,
    created_at timestamptz NOT NULL,
    view_id integer NOT NULL,
    currency text NOT NULL,
    refunded numeric NOT NULL
);

CREATE INDEX mirror_refunds_order ON mirror_refunds (order_id);
CREATE INDEX mirror_refunds_created ON mirror_refunds (created_at);

-- The sums of mirror_orders by UTC day. Any period is whole UTC days and two ends, in any time zone.
CREATE TABLE mirror_days (
    day timestamptz,
    view_id integer,
    currency text,
    canceled boolean,
    orders bigint NOT NULL,
    quantity numeric NOT NULL,
    subtotal numeric NOT NULL,
    discount numeric NOT NULL,
    tax numeric NOT NULL,
    shipping numeric NOT NULL,
    ordered numeric NOT NULL,
    invoiced numeric NOT NULL,
    refunded numeric NOT NULL,
    revenue numeric NOT NULL,
    costed_revenue numeric NOT NULL,
    cost numeric NOT NULL,
    PRIMARY KEY (day, view_id, currency, canceled)
);

-- Every product that was ever sold. One that has been deleted keeps its last known facts.
CREATE TABLE mirror_products (
    id integer PRIMARY KEY,
    sku text NOT NULL,
    name text NOT NULL,
    categories integer[] NOT NULL DEFAULT '{}',
    attributes jsonb NOT NULL DEFAULT '{}',  -- the stored values of those with options, by code
    on_hand numeric,  -- null where no stock is kept, or it is disabled or deleted
    last_sold_at timestamptz NOT NULL,
    read_at timestamptz,
    due_at timestamptz NOT NULL DEFAULT '-infinity'
);

CREATE INDEX mirror_products_due ON mirror_products (due_at);
CREATE INDEX mirror_products_unread ON mirror_products (id) WHERE read_at IS NULL;
