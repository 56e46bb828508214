<?xml version="1.0"?>
<include xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Config:etc/system_include.xsd">
    <group id="configuration" translate="label" sortOrder="20" showInDefault="1">
        <label>Configuration</label>
        <field id="writable_paths" translate="label comment" type="textarea" sortOrder="10" showInDefault="1">
            <label>Writable Paths</label>
            <comment><![CDATA[The configuration paths that assistants may change, one a line, such as <code>general/store_information/*</code>. While this is empty they can change none. Secrets and Storehand's own settings stay closed whatever is listed.]]></comment>
        </field>
    </group>
</include>
