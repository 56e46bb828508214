<?xml version="1.0"?>
<page xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
      xsi:noNamespaceSchemaLocation="urn:magento:framework:View/Layout/etc/page_configuration.xsd">
    <body>
        <referenceContainer name="content">
            <block class="Magento\Backend\Block\Template" name="storehand.console"
                   template="Storehand_Companion::console.phtml">
                <arguments>
                    <argument name="sign_in" xsi:type="object">Storehand\Companion\ViewModel\ConsoleSignIn</argument>
                </arguments>
            </block>
        </referenceContainer>
    </body>
</page>
