<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:framework:ObjectManager/etc/config.xsd">
    <!-- The module itself -->
    <preference for="Storehand\Companion\Api\InfoInterface" type="Storehand\Companion\Model\Info"/>
</config>
