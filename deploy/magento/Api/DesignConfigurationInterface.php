<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Config\SettingList;

/**
 * The fields of Content > Design > Configuration. A setting's label is the field's name.
 *
 * @api
 */
interface DesignConfigurationInterface
{
    /**
     * Every field. In single-store mode Magento keeps them at the website, whichever scope is asked for.
     *
     * @param string $scope
     * @param int $scopeId
     * @return \Storehand\Companion\Api\Data\Config\SettingList
     */
    public function get(string $scope = 'default', int $scopeId = 0): SettingList;

    /**
     * Saves these fields and no others.
     *
     * @param string $scope
     * @param int $scopeId
     * @param \Storehand\Companion\Api\Data\Config\Assignment[] $fields
     * @return bool
     */
    public function save(string $scope, int $scopeId, array $fields): bool;
}
