<?php

declare(strict_types=1);

namespace Storehand\Companion\Model;

use Storehand\Companion\Api\Data\Versions;
use Storehand\Companion\Api\InfoInterface;

class Info implements InfoInterface
{
    public const VERSION = '1.0.0';

    // The newest rises when Storehand begins to rely on something new; the oldest when something is withdrawn.
    public const OLDEST_PROTOCOL = 1;
    public const NEWEST_PROTOCOL = 1;

    public function getVersions(): Versions
    {
        return new Versions(self::VERSION, self::OLDEST_PROTOCOL, self::NEWEST_PROTOCOL);
    }
}
