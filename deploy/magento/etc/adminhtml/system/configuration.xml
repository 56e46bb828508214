<?xml version="1.0"?>
<include xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Config:etc/system_include.xsd">
    <group id="configuration" translate="label" sortOrder="20" showInDefault="1">
        <label>Configuration</label>
    </group>
</include>
