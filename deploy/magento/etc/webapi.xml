<?xml version="1.0"?>
<routes xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Webapi:etc/webapi.xsd">
    <!-- The module itself -->
    <route url="/V1/storehand/versions" method="GET">
        <service class="Storehand\Companion\Api\InfoInterface" method="getVersions"/>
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
</routes>
