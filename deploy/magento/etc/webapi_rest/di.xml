<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:framework:ObjectManager/etc/config.xsd">
    <type name="Magento\Webapi\Controller\Rest\RequestProcessorPool">
        <arguments>
            <argument name="requestProcessors" xsi:type="array">
                <item name="storehandActing" xsi:type="object" sortOrder="10">Storehand\Companion\Model\Identity\ActingProcessor</item>
            </argument>
        </arguments>
    </type>
</config>
