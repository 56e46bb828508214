<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Config\SettingList;

/**
 * The fields of Stores > Configuration. A scope is "default", "websites" or "stores".
 *
 * @api
 */
interface ConfigurationInterface
{
    /**
     * The setting at a path, or those below it, in the sections that the caller may see.
     *
     * @param string $path
     * @param string $words Each must be in the setting's path or labels.
     * @param string $scope
     * @param int $scopeId
     * @param int $offset
     * @param int $limit
     * @return \Storehand\Companion\Api\Data\Config\SettingList
     */
    public function search(
        string $path = '',
        string $words = '',
        string $scope = 'default',
        int $scopeId = 0,
        int $offset = 0,
        int $limit = 20,
    ): SettingList;

    /**
     * Refuses what `save` would, short of running the field's backend model, which may have side effects.
     *
     * @param string $path
     * @param string $scope
     * @param int $scopeId
     * @param string|null $value
     * @return bool
     */
    public function check(string $path, string $scope, int $scopeId, ?string $value = null): bool;

    /**
     * Sets a value. Without one, the scope inherits again.
     *
     * @param string $path
     * @param string $scope
     * @param int $scopeId
     * @param string|null $value
     * @return bool
     */
    public function save(string $path, string $scope, int $scopeId, ?string $value = null): bool;
}
