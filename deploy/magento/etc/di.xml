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
</config>
