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
</routes>
