<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform;

/**
 * What a probe has found so far. It must never hold a credential.
 */
class Reading
{
    public string $product = 'unknown';
    public ?string $version = null;
    public bool $probed = true;

    /** @var array<string, scalar|null> */
    public array $facts = [];

    public function __construct(public readonly string $name)
    {
    }
}
