<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Config\Model\Config\Backend\Encrypted;
use Magento\Config\Model\Config\TypePool;
use Magento\Framework\App\Config\Initial;
use Magento\Framework\ObjectManager\ConfigInterface;

/**
 * What is neither read nor written. No setting opens any of it.
 */
class Secrets
{
    public const DENIED = 'it is on the deny-list, which no setting opens';

    private const SECTIONS = [
        'storehand', 'admin', 'crypt', 'oauth', 'recaptcha_backend', 'twofactorauth', 'webapi',
    ];
    private const WORDS = 'passw(or)?d|passphrase|secret|token|credential|user_?name|signature|salt|(?<![a-z])pwd'
        . '|(?<![a-z])(pass|dsn)(?![a-z])|webhook[_-]?ur[il]'
        . '|(api|access|auth|private|licen[cs]e|encryption|signing|hmac)[_-]?key|key$';
    // Magento's ciphertext; a URL with a password; a private key; JSON, or a URL's query, with a secret in it.
    private const SECRET_VALUE = '/\b\d+:\d+:[A-Za-z0-9+\/=:]{20,}|:\/\/[^\/\s:@]+:[^\/\s@]+@|PRIVATE KEY-----'
        . '|"[\w-]*(' . self::WORDS . ')[\w-]*"\s*:'
        . '|^\s*https?:\S*[?&](key|[\w-]*(' . self::WORDS . ')[\w-]*)=[^&\s]/i';

    public function __construct(
        private readonly Fields $fields,
        private readonly TypePool $types,
        private readonly Initial $modules,
        private readonly ConfigInterface $classes,
    ) {
    }

    /** For any spelling of a path, or of its beginning. */
    public static function isDenied(string $path): bool
    {
        $parts = preg_split('/[^a-z0-9_]+/', strtolower($path), -1, PREG_SPLIT_NO_EMPTY);
        return in_array($parts[0] ?? '', self::SECTIONS, true) || self::namesSecret(implode('/', $parts));
    }

    public static function namesSecret(string $name): bool
    {
        return (bool) preg_match('/' . self::WORDS . '/i', $name);
    }

    public static function looksSecret(string $value): bool
    {
        return preg_match(self::SECRET_VALUE, $value) !== 0;
    }

    public function whyWithheld(Field $field): ?string
    {
        $declaredBackend = $this->modules->getMetadata()[$field->path]['backendModel'] ?? '';
        foreach ([$field, ...$this->fields->at($field->path)] as $each) {
            if (self::isDenied($each->path) || self::isDenied($each->formPath)) {
                return self::DENIED;
            }
            if ($this->encrypts($each->backendModel()) || $this->encrypts($declaredBackend)) {
                return 'it is stored encrypted';
            }
            if (in_array($each->type(), ['obscure', 'password'], true)) {
                return 'the admin panel hides it too';
            }
        }
        return $this->types->isPresent($field->path, TypePool::TYPE_SENSITIVE) ? 'Magento marks it as sensitive' : null;
    }

    private function encrypts(string $backendModel): bool
    {
        return $backendModel !== '' && (
            stripos($backendModel, 'crypt') !== false
            || is_a($this->classes->getInstanceType($backendModel), Encrypted::class, true)
        );
    }
}
