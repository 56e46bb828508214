<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Config:etc/system_file.xsd">
    <system>
        <section id="storehand" translate="label" sortOrder="200" showInDefault="1">
            <label>Storehand</label>
            <tab>service</tab>
            <resource>Storehand_Companion::config</resource>
            <include path="Storehand_Companion::system/console.xml"/>
            <include path="Storehand_Companion::system/configuration.xml"/>
        </section>
    </system>
</config>
