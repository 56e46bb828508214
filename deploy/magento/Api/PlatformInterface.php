<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Platform\Installation;

/**
 * What Magento is made of, and what it stands on.
 *
 * @api
 */
interface PlatformInterface
{
    /**
     * Probe the backends that Magento is configured with: those named, or all.
     *
     * @param string[] $names
     * @return \Storehand\Companion\Api\Data\Platform\Backend[]
     */
    public function getBackends(array $names = []): array;

    /**
     * The release, its packages and the patches on record.
     *
     * @return \Storehand\Companion\Api\Data\Platform\Installation
     */
    public function getInstallation(): Installation;
}
