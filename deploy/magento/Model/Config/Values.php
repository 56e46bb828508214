<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Config\Model\Config\Reader\Source\Deployed\SettingChecker;
use Magento\Framework\App\Config\Initial;
use Magento\Framework\App\DeploymentConfig\Reader;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\Config\File\ConfigFilePool;
use Magento\Framework\Stdlib\ArrayManager;
use Storehand\Companion\Api\Data\Config\ScopedValue;

/**
 * Where each value is set, read from the sources themselves.
 *
 * ScopeConfig would not tell a scope's own value from an inherited one, and it decrypts.
 */
class Values
{
    public const MODULE = 'module';

    private const FILES = [
        ConfigFilePool::APP_ENV => 'app/etc/env.php',
        ConfigFilePool::APP_CONFIG => 'app/etc/config.php',
    ];

    /** @var array<string, array<string, string>>|null */
    private ?array $rows = null;
    /** @var array<string, array<string, mixed>> */
    private array $files = [];

    public function __construct(
        private readonly ResourceConnection $database,
        private readonly Reader $deployment,
        private readonly SettingChecker $environment,
        private readonly Initial $modules,
        private readonly ArrayManager $arrays,
        private readonly Scopes $scopes,
    ) {
    }

    public function current(string $path, Scope $scope): ScopedValue
    {
        return $this->own($path, $scope) ?? $this->inherited($path, $scope);
    }

    public function inherited(string $path, Scope $scope): ScopedValue
    {
        $declared = $this->arrays->get($path, $this->modules->getData("$scope->type|$scope->code"));
        return $declared === null && $scope->parent
            ? $this->current($path, $scope->parent)
            : new ScopedValue(self::MODULE, 0, self::text($declared), null);
    }

    /** @return ScopedValue[] */
    public function overrides(string $path, Scope $scope): array
    {
        $own = array_map(fn (Scope $each) => $this->own($path, $each), $this->scopes->below($scope));
        return array_values(array_filter($own));
    }

    /** As in the admin panel, a lock on the default locks every scope. */
    public function lockedBy(string $path, Scope $scope): ?string
    {
        return ($this->deployed($path, $scope) ?? $this->deployed($path, $this->scopes->get()))?->getLockedBy();
    }

    /** Call it after a save. */
    public function forget(): void
    {
        $this->rows = null;
    }

    private function own(string $path, Scope $scope): ?ScopedValue
    {
        $stored = $this->rows()["$scope->type $scope->id"][$path] ?? null;
        return $this->deployed($path, $scope)
            ?? ($stored === null ? null : new ScopedValue($scope->type, $scope->id, $stored, null));
    }

    private function deployed(string $path, Scope $scope): ?ScopedValue
    {
        $variable = $this->environment->getPlaceholderValue($path, $scope->type, $scope->code);
        $found = ['an environment variable' => $variable];
        $place = $scope->parent ? "$scope->type/$scope->code/$path" : "default/$path";
        foreach (self::FILES as $key => $file) {
            $system = $this->files[$key] ??= $this->deployment->load($key)['system'] ?? [];
            $found[$file] = $this->arrays->get($place, $system);
        }
        foreach ($found as $source => $value) {
            if ($value !== null) {
                return new ScopedValue($scope->type, $scope->id, self::text($value), $source);
            }
        }
        return null;
    }

    /** @return array<string, array<string, string>> */
    private function rows(): array
    {
        if ($this->rows === null) {
            $this->rows = [];
            $connection = $this->database->getConnection();
            $select = $connection->select()
                ->from($this->database->getTableName('core_config_data'), ['scope', 'scope_id', 'path', 'value']);
            foreach ($connection->fetchAll($select) as $row) {
                $this->rows["{$row['scope']} {$row['scope_id']}"][$row['path']] = (string) $row['value'];
            }
        }
        return $this->rows;
    }

    private static function text(mixed $value): string
    {
        return is_array($value) ? (string) json_encode($value) : (string) (is_bool($value) ? (int) $value : $value);
    }
}
