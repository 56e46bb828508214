-- Magento has one resource for both seeing and editing products, so resources alone cannot make a reader.
ALTER TABLE roles ADD COLUMN read_only boolean NOT NULL DEFAULT false;

-- Starting points, which the operator may change or remove.
INSERT INTO roles (name, read_only, resources) VALUES
('analyst', true, '{
    Storehand_Companion::pair, Storehand_Companion::reports,
    Magento_Sales::actions_view, Magento_Sales::sales_invoice, Magento_Sales::shipment,
    Magento_Sales::sales_creditmemo, Magento_Customer::manage, Magento_Customer::group, Magento_Cart::cart,
    Magento_Catalog::products, Magento_Catalog::categories, Magento_Catalog::catalog_inventory,
    Magento_SalesRule::quote, Magento_CatalogRule::promo_catalog, Magento_Review::reviews_all,
    Magento_Search::search}'),
('catalog', false, '{
    Storehand_Companion::pair,
    Magento_Catalog::products, Magento_Catalog::categories, Magento_Catalog::catalog_inventory,
    Magento_Catalog::attributes_attributes, Magento_Catalog::sets,
    Magento_SalesRule::quote, Magento_CatalogRule::promo_catalog, Magento_Review::reviews_all,
    Magento_Search::search}'),
('content', false, '{
    Storehand_Companion::pair,
    Magento_Cms::page, Magento_Cms::save, Magento_Cms::page_delete, Magento_Cms::block,
    Magento_Cms::media_gallery, Magento_Widget::widget_instance, Magento_UrlRewrite::urlrewrite}'),
('support', false, '{
    Storehand_Companion::pair,
    Magento_Sales::actions_view, Magento_Sales::actions_edit, Magento_Sales::comment, Magento_Sales::email,
    Magento_Sales::hold, Magento_Sales::unhold, Magento_Sales::cancel, Magento_Sales::create,
    Magento_Sales::sales_invoice, Magento_Sales::invoice, Magento_Sales::shipment, Magento_Sales::ship,
    Magento_Sales::sales_creditmemo, Magento_Sales::creditmemo,
    Magento_Customer::manage, Magento_Customer::reset_password, Magento_Newsletter::subscriber,
    Magento_Cart::cart, Magento_Cart::manage}'),
('ops', false, '{
    Storehand_Companion::pair, Storehand_Companion::connections, Storehand_Companion::ops,
    Storehand_Companion::logs, Storehand_Companion::platform,
    Magento_Backend::cache, Magento_Indexer::index, Magento_Config::config}')
ON CONFLICT DO NOTHING;
