<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:framework:ObjectManager/etc/config.xsd">
    <!-- The module itself -->
    <preference for="Storehand\Companion\Api\InfoInterface" type="Storehand\Companion\Model\Info"/>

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
</config>
