<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:framework:ObjectManager/etc/config.xsd">
    <!-- The module itself -->
    <preference for="Storehand\Companion\Api\InfoInterface" type="Storehand\Companion\Model\Info"/>
    <preference for="Storehand\Companion\Api\RouteListInterface" type="Storehand\Companion\Model\RouteList"/>

    <!-- Admins and their roles -->
    <preference for="Storehand\Companion\Api\IdentityInterface" type="Storehand\Companion\Model\Identity\Identity"/>
    <type name="Magento\Framework\Authorization\PolicyInterface">
        <plugin name="storehandOnlyIfTicked" type="Storehand\Companion\Plugin\Identity\OnlyIfTicked"/>
    </type>
    <type name="Magento\User\Model\ResourceModel\User">
        <plugin name="storehandEndWithAccount" type="Storehand\Companion\Plugin\Identity\EndWithAccount"/>
    </type>
    <type name="Magento\Integration\Api\AdminTokenServiceInterface">
        <plugin name="storehandEndWithTokens" type="Storehand\Companion\Plugin\Identity\EndWithTokens"/>
    </type>
    <type name="Magento\TwoFactorAuth\Api\UserConfigManagerInterface">
        <plugin name="storehandEndWithSecondFactor" type="Storehand\Companion\Plugin\Identity\EndWithSecondFactor"/>
    </type>
    <!-- In every area, since a service may switch to another. Outermost, so that no plug-in says yes after it. -->
    <type name="Magento\Framework\AuthorizationInterface">
        <plugin name="storehandBothRoles" type="Storehand\Companion\Plugin\Identity\BothRoles" sortOrder="-100"/>
    </type>

    <!-- Configuration -->
    <preference for="Storehand\Companion\Api\ConfigurationInterface" type="Storehand\Companion\Model\Config\Configuration"/>
    <!-- Magento gives this same preference only in the admin area, and source models that walk a form need it. -->
    <preference for="Magento\Config\Model\Config\Structure\ElementVisibilityInterface"
                type="Magento\Config\Model\Config\Structure\ElementVisibilityComposite"/>
    <!-- Design configuration -->
    <preference for="Storehand\Companion\Api\DesignConfigurationInterface" type="Storehand\Companion\Model\Design\DesignConfiguration"/>
    <!-- E-mail templates -->
    <preference for="Storehand\Companion\Api\EmailTemplatesInterface" type="Storehand\Companion\Model\Email\EmailTemplates"/>
    <!-- Widgets -->
    <preference for="Storehand\Companion\Api\WidgetsInterface" type="Storehand\Companion\Model\Widget\Widgets"/>

    <!-- URL rewrites and redirects -->
    <preference for="Storehand\Companion\Api\UrlRewritesInterface" type="Storehand\Companion\Model\Urls\UrlRewrites"/>
    <preference for="Storehand\Companion\Api\RedirectsInterface" type="Storehand\Companion\Model\Urls\Redirects"/>
    <!-- The media gallery -->
    <preference for="Storehand\Companion\Api\MediaGalleryInterface" type="Storehand\Companion\Model\Media\MediaGallery"/>
    <!-- Returns -->
    <preference for="Storehand\Companion\Api\ReturnsInterface" type="Storehand\Companion\Model\Returns\Returns"/>
    <preference for="Storehand\Companion\Api\ReturnSetupInterface" type="Storehand\Companion\Model\Returns\ReturnSetup"/>

    <!-- Reviews and search terms -->
    <preference for="Storehand\Companion\Api\ReviewsInterface" type="Storehand\Companion\Model\Reviews\Reviews"/>
    <preference for="Storehand\Companion\Api\SearchTermsInterface" type="Storehand\Companion\Model\Reviews\SearchTerms"/>
    <!-- Customers' tokens -->
    <preference for="Storehand\Companion\Api\CustomerTokensInterface" type="Storehand\Companion\Model\Customers\CustomerTokens"/>
    <!-- The store views of CMS pages and blocks -->
    <preference for="Storehand\Companion\Api\CmsViewsInterface" type="Storehand\Companion\Model\Cms\CmsViews"/>

    <!-- Caches, indexers, cron and modules -->
    <preference for="Storehand\Companion\Api\CachesInterface" type="Storehand\Companion\Model\Upkeep\Caches"/>
    <preference for="Storehand\Companion\Api\IndexersInterface" type="Storehand\Companion\Model\Upkeep\Indexers"/>
    <preference for="Storehand\Companion\Api\UpkeepInterface" type="Storehand\Companion\Model\Upkeep\Upkeep"/>
    <!-- Admin users -->
    <preference for="Storehand\Companion\Api\AdminUsersInterface" type="Storehand\Companion\Model\AdminUsers\Search"/>
    <!-- Logs and error reports -->
    <preference for="Storehand\Companion\Api\LogsInterface" type="Storehand\Companion\Model\Logs\Logs"/>
    <!-- The platform -->
    <preference for="Storehand\Companion\Api\PlatformInterface" type="Storehand\Companion\Model\Platform\Platform"/>

    <!-- Catalog price rules -->
    <preference for="Storehand\Companion\Api\CatalogRulesInterface" type="Storehand\Companion\Model\CatalogRules\Rules"/>
    <preference for="Storehand\Companion\Api\CatalogRuleImpactInterface" type="Storehand\Companion\Model\CatalogRules\ImpactAssessor"/>
    <preference for="Storehand\Companion\Api\CatalogRuleIndexInterface" type="Storehand\Companion\Model\CatalogRules\Index"/>
    <type name="Magento\CatalogRule\Model\Rule">
        <plugin name="storehand_catalog_rules" type="Storehand\Companion\Model\CatalogRules\RulePlugin"/>
    </type>
    <!-- Prices -->
    <preference for="Storehand\Companion\Api\ContextualPriceInterface" type="Storehand\Companion\Model\Prices\ContextualPrices"/>
    <!-- Dry runs of invoices and refunds -->
    <preference for="Storehand\Companion\Api\BillingDryRunInterface" type="Storehand\Companion\Model\Billing\DryRun"/>

    <!-- Products and categories -->
    <preference for="Storehand\Companion\Api\ProductSearchInterface"
                type="Storehand\Companion\Model\Products\Search"/>
    <preference for="Storehand\Companion\Api\ProductOverridesInterface"
                type="Storehand\Companion\Model\Products\ProductOverrides"/>
    <preference for="Storehand\Companion\Api\CategoryOverridesInterface"
                type="Storehand\Companion\Model\Products\CategoryOverrides"/>
    <preference for="Storehand\Companion\Api\ProductMassUpdateInterface"
                type="Storehand\Companion\Model\Products\MassUpdate"/>
    <preference for="Storehand\Companion\Api\ProductReindexInterface"
                type="Storehand\Companion\Model\Products\Reindex"/>
    <type name="Storehand\Companion\Model\Products\Search">
        <arguments>
            <argument name="processor" xsi:type="object">Magento\Catalog\Model\Api\SearchCriteria\ProductCollectionProcessor</argument>
        </arguments>
    </type>

    <!-- The mirror of orders -->
    <preference for="Storehand\Companion\Api\OrderExportInterface" type="Storehand\Companion\Model\OrderExport"/>
</config>
