<?xml version="1.0"?>
<include xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Config:etc/system_include.xsd">
    <group id="console" translate="label" sortOrder="10" showInDefault="1">
        <label>Console</label>
        <field id="url" translate="label comment" type="text" sortOrder="10" showInDefault="1">
            <label>Console URL</label>
            <validate>validate-url</validate>
            <comment>Where admins' browsers reach Storehand's console: its STOREHAND_CONSOLE_URL, such as https://console.example.com. The menu entry signs them in there.</comment>
        </field>
    </group>
</include>
