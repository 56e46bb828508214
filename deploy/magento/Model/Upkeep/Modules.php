<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Composer\InstalledVersions;
use Magento\Framework\Component\ComponentRegistrar;
use Magento\Framework\Component\ComponentRegistrarInterface;
use Magento\Framework\Module\FullModuleList;
use Magento\Framework\Module\ModuleListInterface;
use Storehand\Companion\Api\Data\Upkeep\Module;

/**
 * Magento's PackageInfo skips disabled modules, and fails on one broken composer.json.
 */
class Modules
{
    public function __construct(
        private readonly FullModuleList $installed,
        private readonly ModuleListInterface $enabled,
        private readonly ComponentRegistrarInterface $registrar,
    ) {
    }

    /** @return Module[] */
    public function all(): array
    {
        $modules = [];
        foreach ($this->installed->getAll() as $name => $declaration) {
            $manifest = $this->manifest($name);
            $package = $manifest['name'] ?? null;
            $version = $this->installedVersion($package) ?? $manifest['version'] ?? $declaration['setup_version'];
            $modules[] = new Module($name, $this->enabled->has($name), $package, $version ?: null);
        }
        return $modules;
    }

    /** @return array<string, string> */
    private function manifest(string $module): array
    {
        $file = $this->registrar->getPath(ComponentRegistrar::MODULE, $module) . '/composer.json';
        $manifest = is_readable($file) ? json_decode((string) file_get_contents($file), true) : null;
        return is_array($manifest) ? array_filter($manifest, is_string(...)) : [];
    }

    private function installedVersion(?string $package): ?string
    {
        return $package && class_exists(InstalledVersions::class) && InstalledVersions::isInstalled($package)
            ? InstalledVersions::getPrettyVersion($package)
            : null;
    }
}
