<?xml version="1.0"?>
<routes xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Webapi:etc/webapi.xsd">
    <!-- The module itself -->
    <route url="/V1/storehand/versions" method="GET">
        <service class="Storehand\Companion\Api\InfoInterface" method="getVersions"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>
    <route url="/V1/storehand/routes" method="GET">
        <service class="Storehand\Companion\Api\RouteListInterface" method="getRoutes"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>

    <!-- Admins and their roles -->
    <route url="/V1/storehand/identity/accounts/:account" method="GET">
        <service class="Storehand\Companion\Api\IdentityInterface" method="getStanding"/>
        <resources><resource ref="Storehand_Companion::act"/></resources>
    </route>
    <route url="/V1/storehand/identity/sign-in-key" method="GET">
        <service class="Storehand\Companion\Api\IdentityInterface" method="getSignInKey"/>
        <resources><resource ref="Storehand_Companion::act"/></resources>
    </route>
    <route url="/V1/storehand/identity/sign-ins" method="POST">
        <service class="Storehand\Companion\Api\IdentityInterface" method="redeemSignIn"/>
        <resources><resource ref="Storehand_Companion::act"/></resources>
    </route>
    <route url="/V1/storehand/identity/token-holder" method="POST">
        <service class="Storehand\Companion\Api\IdentityInterface" method="getTokenHolder"/>
        <resources><resource ref="Storehand_Companion::act"/></resources>
    </route>

    <!-- Configuration -->
    <route url="/V1/storehand/config" method="GET">
        <service class="Storehand\Companion\Api\ConfigurationInterface" method="search"/>
        <resources><resource ref="Magento_Config::config"/></resources>
    </route>
    <route url="/V1/storehand/config/check" method="POST">
        <service class="Storehand\Companion\Api\ConfigurationInterface" method="check"/>
        <resources><resource ref="Magento_Config::config"/></resources>
    </route>
    <route url="/V1/storehand/config" method="PUT">
        <service class="Storehand\Companion\Api\ConfigurationInterface" method="save"/>
        <resources><resource ref="Magento_Config::config"/></resources>
    </route>
    <!-- Design configuration -->
    <route url="/V1/storehand/design-config" method="GET">
        <service class="Storehand\Companion\Api\DesignConfigurationInterface" method="get"/>
        <resources><resource ref="Magento_Config::config_design"/></resources>
    </route>
    <route url="/V1/storehand/design-config" method="PUT">
        <service class="Storehand\Companion\Api\DesignConfigurationInterface" method="save"/>
        <resources><resource ref="Magento_Config::config_design"/></resources>
    </route>
    <!-- E-mail templates -->
    <route url="/V1/storehand/email-templates" method="GET">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="getList"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <route url="/V1/storehand/email-templates/:id" method="GET">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="get"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <route url="/V1/storehand/built-in-email-templates" method="GET">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="getBuiltInList"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <route url="/V1/storehand/built-in-email-templates/:code" method="GET">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="getBuiltIn"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <route url="/V1/storehand/email-templates/check" method="POST">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="check"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <route url="/V1/storehand/email-templates" method="POST">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="save"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <route url="/V1/storehand/email-templates/:id" method="DELETE">
        <service class="Storehand\Companion\Api\EmailTemplatesInterface" method="delete"/>
        <resources><resource ref="Magento_Email::template"/></resources>
    </route>
    <!-- Widgets -->
    <route url="/V1/storehand/widgets" method="GET">
        <service class="Storehand\Companion\Api\WidgetsInterface" method="getList"/>
        <resources><resource ref="Magento_Widget::widget_instance"/></resources>
    </route>
    <route url="/V1/storehand/widgets/:id" method="GET">
        <service class="Storehand\Companion\Api\WidgetsInterface" method="get"/>
        <resources><resource ref="Magento_Widget::widget_instance"/></resources>
    </route>

    <!-- URL rewrites and redirects -->
    <route url="/V1/storehand/url-rewrites" method="GET">
        <service class="Storehand\Companion\Api\UrlRewritesInterface" method="getList"/>
        <resources><resource ref="Magento_UrlRewrite::urlrewrite"/></resources>
    </route>
    <route url="/V1/storehand/url-rewrites/trace" method="GET">
        <service class="Storehand\Companion\Api\UrlRewritesInterface" method="trace"/>
        <resources><resource ref="Magento_UrlRewrite::urlrewrite"/></resources>
    </route>
    <route url="/V1/storehand/redirects" method="POST">
        <service class="Storehand\Companion\Api\RedirectsInterface" method="create"/>
        <resources><resource ref="Magento_UrlRewrite::urlrewrite"/></resources>
    </route>
    <route url="/V1/storehand/redirects/:id" method="DELETE">
        <service class="Storehand\Companion\Api\RedirectsInterface" method="delete"/>
        <resources><resource ref="Magento_UrlRewrite::urlrewrite"/></resources>
    </route>
    <!-- The media gallery -->
    <route url="/V1/storehand/media-assets" method="GET">
        <service class="Storehand\Companion\Api\MediaGalleryInterface" method="getList"/>
        <resources><resource ref="Magento_Cms::media_gallery"/></resources>
    </route>
    <route url="/V1/storehand/media-asset" method="GET">
        <service class="Storehand\Companion\Api\MediaGalleryInterface" method="get"/>
        <resources><resource ref="Magento_Cms::media_gallery"/></resources>
    </route>
    <route url="/V1/storehand/media-asset/uses" method="GET">
        <service class="Storehand\Companion\Api\MediaGalleryInterface" method="getUses"/>
        <resources><resource ref="Magento_Cms::media_gallery"/></resources>
    </route>
    <route url="/V1/storehand/media-asset" method="POST">
        <service class="Storehand\Companion\Api\MediaGalleryInterface" method="upload"/>
        <resources><resource ref="Magento_Cms::media_gallery"/></resources>
    </route>
    <route url="/V1/storehand/media-asset" method="DELETE">
        <service class="Storehand\Companion\Api\MediaGalleryInterface" method="delete"/>
        <resources><resource ref="Magento_Cms::media_gallery"/></resources>
    </route>
    <!-- Returns. The resource depends on which RMA module the store has, so the services ask for it. -->
    <route url="/V1/storehand/returns/setup" method="GET">
        <service class="Storehand\Companion\Api\ReturnSetupInterface" method="get"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>
    <route url="/V1/storehand/returns" method="POST">
        <service class="Storehand\Companion\Api\ReturnsInterface" method="open"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>
    <route url="/V1/storehand/returns/:id/attachments" method="GET">
        <service class="Storehand\Companion\Api\ReturnsInterface" method="getAttachments"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>
    <route url="/V1/storehand/returns/:id/attachments/:attachmentId" method="DELETE">
        <service class="Storehand\Companion\Api\ReturnsInterface" method="deleteAttachment"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>

    <!-- Reviews and search terms -->
    <route url="/V1/storehand/reviews" method="GET">
        <service class="Storehand\Companion\Api\ReviewsInterface" method="getList"/>
        <resources><resource ref="Magento_Review::reviews_all"/></resources>
    </route>
    <route url="/V1/storehand/reviews/status" method="PUT">
        <service class="Storehand\Companion\Api\ReviewsInterface" method="setStatus"/>
        <resources><resource ref="Magento_Review::reviews_all"/></resources>
    </route>
    <route url="/V1/storehand/search-terms" method="GET">
        <service class="Storehand\Companion\Api\SearchTermsInterface" method="getList"/>
        <resources><resource ref="Magento_Search::search"/></resources>
    </route>
    <!-- Customers' tokens -->
    <route url="/V1/storehand/customers/:customerId/tokens" method="DELETE">
        <service class="Storehand\Companion\Api\CustomerTokensInterface" method="revoke"/>
        <resources><resource ref="Magento_Customer::invalidate_tokens"/></resources>
    </route>
    <!-- The store views of CMS pages and blocks -->
    <route url="/V1/storehand/cms-pages/views" method="GET">
        <service class="Storehand\Companion\Api\CmsViewsInterface" method="getPages"/>
        <resources><resource ref="Magento_Cms::page"/></resources>
    </route>
    <route url="/V1/storehand/cms-pages/:id/views" method="PUT">
        <service class="Storehand\Companion\Api\CmsViewsInterface" method="setForPage"/>
        <resources><resource ref="Magento_Cms::save"/></resources>
    </route>
    <route url="/V1/storehand/cms-blocks/views" method="GET">
        <service class="Storehand\Companion\Api\CmsViewsInterface" method="getBlocks"/>
        <resources><resource ref="Magento_Cms::block"/></resources>
    </route>
    <route url="/V1/storehand/cms-blocks/:id/views" method="PUT">
        <service class="Storehand\Companion\Api\CmsViewsInterface" method="setForBlock"/>
        <resources><resource ref="Magento_Cms::block"/></resources>
    </route>

    <!-- Caches, indexers, cron and modules -->
    <route url="/V1/storehand/caches" method="GET">
        <service class="Storehand\Companion\Api\CachesInterface" method="getList"/>
        <resources><resource ref="Magento_Backend::cache"/></resources>
    </route>
    <route url="/V1/storehand/caches/clean" method="POST">
        <service class="Storehand\Companion\Api\CachesInterface" method="clean"/>
        <resources><resource ref="Magento_Backend::cache"/></resources>
    </route>
    <route url="/V1/storehand/caches/state" method="POST">
        <service class="Storehand\Companion\Api\CachesInterface" method="setState"/>
        <resources><resource ref="Magento_Backend::cache"/></resources>
    </route>
    <route url="/V1/storehand/indexers" method="GET">
        <service class="Storehand\Companion\Api\IndexersInterface" method="getList"/>
        <resources><resource ref="Magento_Indexer::index"/></resources>
    </route>
    <route url="/V1/storehand/indexers/invalidate" method="POST">
        <service class="Storehand\Companion\Api\IndexersInterface" method="invalidate"/>
        <resources><resource ref="Magento_Indexer::index"/></resources>
    </route>
    <route url="/V1/storehand/cron" method="GET">
        <service class="Storehand\Companion\Api\UpkeepInterface" method="getCron"/>
        <resources><resource ref="Storehand_Companion::ops"/></resources>
    </route>
    <route url="/V1/storehand/modules" method="GET">
        <service class="Storehand\Companion\Api\UpkeepInterface" method="getModules"/>
        <resources><resource ref="Storehand_Companion::ops"/></resources>
    </route>
    <route url="/V1/storehand/upkeep" method="GET">
        <service class="Storehand\Companion\Api\UpkeepInterface" method="getOverview"/>
        <resources><resource ref="Storehand_Companion::ops"/></resources>
    </route>
    <!-- Admin users -->
    <route url="/V1/storehand/admin-users" method="GET">
        <service class="Storehand\Companion\Api\AdminUsersInterface" method="getList"/>
        <resources><resource ref="Magento_User::acl_users"/></resources>
    </route>
    <!-- Logs and error reports -->
    <route url="/V1/storehand/logs" method="GET">
        <service class="Storehand\Companion\Api\LogsInterface" method="getList"/>
        <resources><resource ref="Storehand_Companion::logs"/></resources>
    </route>
    <route url="/V1/storehand/logs/tail" method="POST">
        <service class="Storehand\Companion\Api\LogsInterface" method="getTail"/>
        <resources><resource ref="Storehand_Companion::logs"/></resources>
    </route>
    <route url="/V1/storehand/logs/report" method="POST">
        <service class="Storehand\Companion\Api\LogsInterface" method="getReport"/>
        <resources><resource ref="Storehand_Companion::logs"/></resources>
    </route>
    <!-- The platform -->
    <route url="/V1/storehand/platform/backends" method="POST">
        <service class="Storehand\Companion\Api\PlatformInterface" method="getBackends"/>
        <resources><resource ref="Storehand_Companion::platform"/></resources>
    </route>
    <route url="/V1/storehand/platform/installation" method="GET">
        <service class="Storehand\Companion\Api\PlatformInterface" method="getInstallation"/>
        <resources><resource ref="Storehand_Companion::platform"/></resources>
    </route>

    <!-- Catalog price rules -->
    <route url="/V1/storehand/catalog-rules" method="GET">
        <service class="Storehand\Companion\Api\CatalogRulesInterface" method="getList"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rules/:id" method="GET">
        <service class="Storehand\Companion\Api\CatalogRulesInterface" method="get"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rules" method="POST">
        <service class="Storehand\Companion\Api\CatalogRulesInterface" method="create"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rules/:ruleId" method="PUT">
        <service class="Storehand\Companion\Api\CatalogRulesInterface" method="update"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rules/:id" method="DELETE">
        <service class="Storehand\Companion\Api\CatalogRulesInterface" method="delete"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rule-impact" method="POST">
        <service class="Storehand\Companion\Api\CatalogRuleImpactInterface" method="assess"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rule-index" method="GET">
        <service class="Storehand\Companion\Api\CatalogRuleIndexInterface" method="getState"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <route url="/V1/storehand/catalog-rule-index" method="POST">
        <service class="Storehand\Companion\Api\CatalogRuleIndexInterface" method="apply"/>
        <resources><resource ref="Magento_CatalogRule::promo_catalog"/></resources>
    </route>
    <!-- Prices -->
    <route url="/V1/storehand/contextual-price" method="GET">
        <service class="Storehand\Companion\Api\ContextualPriceInterface" method="get"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <!-- Dry runs of invoices and refunds -->
    <route url="/V1/storehand/order/:orderId/invoice-totals" method="POST">
        <service class="Storehand\Companion\Api\BillingDryRunInterface" method="invoice"/>
        <resources><resource ref="Magento_Sales::invoice"/></resources>
    </route>
    <route url="/V1/storehand/order/:orderId/refund-totals" method="POST">
        <service class="Storehand\Companion\Api\BillingDryRunInterface" method="refundOrder"/>
        <resources><resource ref="Magento_Sales::creditmemo"/></resources>
    </route>
    <route url="/V1/storehand/invoice/:invoiceId/refund-totals" method="POST">
        <service class="Storehand\Companion\Api\BillingDryRunInterface" method="refundInvoice"/>
        <resources><resource ref="Magento_Sales::creditmemo"/></resources>
    </route>

    <!-- Products and categories -->
    <route url="/V1/storehand/products" method="GET">
        <service class="Storehand\Companion\Api\ProductSearchInterface" method="search"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <route url="/V1/storehand/products/:sku/overrides" method="GET">
        <service class="Storehand\Companion\Api\ProductOverridesInterface" method="getList"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <route url="/V1/storehand/products/save-in-view" method="POST">
        <service class="Storehand\Companion\Api\ProductOverridesInterface" method="save"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <route url="/V1/storehand/products/mass-attributes" method="GET">
        <service class="Storehand\Companion\Api\ProductMassUpdateInterface" method="getAttributeCodes"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <route url="/V1/storehand/products/values" method="POST">
        <service class="Storehand\Companion\Api\ProductMassUpdateInterface" method="setValues"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <route url="/V1/storehand/products/reindex" method="POST">
        <service class="Storehand\Companion\Api\ProductReindexInterface" method="reindex"/>
        <resources><resource ref="Magento_Catalog::products"/></resources>
    </route>
    <route url="/V1/storehand/categories/:categoryId/members" method="POST">
        <service class="Storehand\Companion\Api\ProductMassUpdateInterface" method="setMembers"/>
        <resources><resource ref="Magento_Catalog::categories"/></resources>
    </route>
    <route url="/V1/storehand/categories/:categoryId/overrides" method="GET">
        <service class="Storehand\Companion\Api\CategoryOverridesInterface" method="getList"/>
        <resources><resource ref="Magento_Catalog::categories"/></resources>
    </route>
    <route url="/V1/storehand/categories/:categoryId/use-default" method="POST">
        <service class="Storehand\Companion\Api\CategoryOverridesInterface" method="useDefault"/>
        <resources><resource ref="Magento_Catalog::categories"/></resources>
    </route>

    <!-- The mirror of orders -->
    <route url="/V1/storehand/order-export" method="GET">
        <service class="Storehand\Companion\Api\OrderExportInterface" method="getPage"/>
        <resources>
            <resource ref="Magento_Sales::actions_view"/>
            <resource ref="Magento_Sales::sales_creditmemo"/>
        </resources>
    </route>
</routes>
