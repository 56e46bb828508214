<?xml version="1.0"?>
<routes xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Webapi:etc/webapi.xsd">
    <!-- The module itself -->
    <route url="/V1/storehand/versions" method="GET">
        <service class="Storehand\Companion\Api\InfoInterface" method="getVersions"/>
        <resources><resource ref="Magento_Backend::admin"/></resources>
    </route>
</routes>
