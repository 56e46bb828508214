<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:framework:Acl/etc/acl.xsd">
    <acl>
        <resources>
            <resource id="Magento_Backend::admin">
                <resource id="Storehand_Companion::storehand" title="Storehand" sortOrder="75">
                    <resource id="Storehand_Companion::pair" title="Pair assistants" sortOrder="10"/>
                    <resource id="Storehand_Companion::approve" title="Approve changes" sortOrder="20"/>
                    <resource id="Storehand_Companion::connections" title="Manage connections" sortOrder="30"/>
                    <resource id="Storehand_Companion::reports" title="Reports" sortOrder="40"/>
                    <resource id="Storehand_Companion::ops" title="Cron, modules and the audit log" sortOrder="50"/>
                    <resource id="Storehand_Companion::logs" title="Logs and error reports" sortOrder="60"/>
                    <resource id="Storehand_Companion::platform" title="Platform and security" sortOrder="70"/>
                    <resource id="Storehand_Companion::clients" title="Manage clients" sortOrder="80"/>
                    <resource id="Storehand_Companion::history" title="Everyone's changes" sortOrder="90"/>
                    <resource id="Storehand_Companion::jobs" title="Everyone's jobs" sortOrder="100"/>
                    <resource id="Storehand_Companion::audit" title="Browse and export the audit log" sortOrder="110"/>
                    <resource id="Storehand_Companion::catalogue" title="Deny tools" sortOrder="120"/>
                    <resource id="Storehand_Companion::admins" title="Manage local admins" sortOrder="130"/>
                    <resource id="Storehand_Companion::roles" title="Manage local roles" sortOrder="140"/>
                    <resource id="Storehand_Companion::tokens" title="Create static tokens" sortOrder="150"/>
                    <resource id="Storehand_Companion::health" title="Health" sortOrder="160"/>
                    <resource id="Storehand_Companion::stop" title="Stop all writes" sortOrder="170"/>
                </resource>
                <!-- Apart, so that ticking "Storehand" for an admin's role does not tick it. -->
                <resource id="Storehand_Companion::act" title="Storehand: act for admins (integration only)" sortOrder="76"/>
                <resource id="Magento_Backend::stores">
                    <resource id="Magento_Backend::stores_settings">
                        <resource id="Magento_Config::config">
                            <resource id="Storehand_Companion::config" title="Storehand" sortOrder="200"/>
                        </resource>
                    </resource>
                </resource>
            </resource>
        </resources>
    </acl>
</config>
