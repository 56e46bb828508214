-- The presets gain the console's pages that suit them. One that the operator has edited in any way is left alone.
WITH presets (name, read_only, gained, shipped) AS (VALUES
('analyst', true, '{Storehand_Companion::history, Storehand_Companion::jobs}'::text[], '{
    Storehand_Companion::pair, Storehand_Companion::reports,
    Magento_Sales::actions_view, Magento_Sales::sales_invoice, Magento_Sales::shipment,
    Magento_Sales::sales_creditmemo, Magento_Customer::manage, Magento_Customer::group, Magento_Cart::cart,
    Magento_Catalog::products, Magento_Catalog::categories, Magento_Catalog::catalog_inventory,
    Magento_SalesRule::quote, Magento_CatalogRule::promo_catalog, Magento_Review::reviews_all,
    Magento_Search::search}'::text[]),
('catalog', false, '{Storehand_Companion::history, Storehand_Companion::jobs}', '{
    Storehand_Companion::pair,
    Magento_Catalog::products, Magento_Catalog::categories, Magento_Catalog::catalog_inventory,
    Magento_Catalog::attributes_attributes, Magento_Catalog::sets,
    Magento_SalesRule::quote, Magento_CatalogRule::promo_catalog, Magento_Review::reviews_all,
    Magento_Search::search}'),
('content', false, '{Storehand_Companion::history, Storehand_Companion::jobs}', '{
    Storehand_Companion::pair,
    Magento_Cms::page, Magento_Cms::save, Magento_Cms::page_delete, Magento_Cms::block,
    Magento_Cms::media_gallery, Magento_Widget::widget_instance, Magento_UrlRewrite::urlrewrite}'),
('support', false, '{Storehand_Companion::history, Storehand_Companion::jobs}', '{
    Storehand_Companion::pair,
    Magento_Sales::actions_view, Magento_Sales::actions_edit, Magento_Sales::comment, Magento_Sales::email,
    Magento_Sales::hold, Magento_Sales::unhold, Magento_Sales::cancel, Magento_Sales::create,
    Magento_Sales::sales_invoice, Magento_Sales::invoice, Magento_Sales::shipment, Magento_Sales::ship,
    Magento_Sales::sales_creditmemo, Magento_Sales::creditmemo,
    Magento_Customer::manage, Magento_Customer::reset_password, Magento_Newsletter::subscriber,
    Magento_Cart::cart, Magento_Cart::manage}'),
('ops', false, '{
    Storehand_Companion::history, Storehand_Companion::jobs, Storehand_Companion::audit,
    Storehand_Companion::clients, Storehand_Companion::health, Storehand_Companion::stop}', '{
    Storehand_Companion::pair, Storehand_Companion::connections, Storehand_Companion::ops,
    Storehand_Companion::logs, Storehand_Companion::platform,
    Magento_Backend::cache, Magento_Indexer::index, Magento_Config::config}'))
UPDATE roles r SET resources = r.resources || p.gained FROM presets p
WHERE r.name = p.name AND r.resources @> p.shipped AND r.resources <@ p.shipped AND r.read_only = p.read_only
  AND r.withheld_tools = '{}' AND r.daily_refund_limit IS NULL;

-- One for each of the audit log's filters, in the order in which it is read.
CREATE INDEX audit_log_event ON audit_log (event, at);
CREATE INDEX audit_log_admin ON audit_log (lower(admin), at);
CREATE INDEX audit_log_client ON audit_log (lower(client), at);
CREATE INDEX audit_log_tool ON audit_log ((detail->>'tool'), at);
CREATE INDEX audit_log_change ON audit_log ((detail->>'change_id'));
CREATE INDEX audit_log_job ON audit_log ((detail->>'job'));
